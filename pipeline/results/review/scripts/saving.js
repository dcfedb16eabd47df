// The saved file, which is the CSV of `whom predict`, and what the page says about the work so far.

const COLUMNS = [
  ...["game", "line", "start", "end", "speaker", "text", "task", "pronoun", "predicted", "confidence"],
  ...["label", "probabilities", "model_record", "sentence", "replies_to", "answered", "reply_record"],
  ...["aliases", "speaker_confidence", "saved", ...content.variables],
];

const rounded = (number, places) => (number === null || number === undefined ? null : Number(number.toFixed(places)));

/** As `sentence_reference` in Python: where a line repeats a sentence, `Yes. (2)` is the second. */
function sentenceReference(text, span) {
  const [words, starts] = [text.slice(...span), []];
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) starts.push(at);
  return starts.length === 1 ? words : `${words} (${starts.indexOf(span[0]) + 1})`;
}

function questionCells(line, question) {
  const { task, span, label, odds, predicted, confidence, isOutdated } = question;
  const cells = { task, label: label === null ? null : nameOf(label), model_record: isOutdated ? "outdated" : null };
  if (task === "pcr") cells.pronoun = `${line.text.slice(...span)} (${pronounSpans(line.text).findIndex(([at]) => at === span[0]) + 1})`;
  if (isSentence(line, question)) cells.sentence = sentenceReference(line.text, span);
  if (!odds) return cells;
  // `whom network` takes the roster from here, so people who were added on the page are listed too.
  const chances = new Map([...talk.present.map((person) => [person, 0]), ...odds]);
  const items = [...chances].map(([who, chance]) => `${JSON.stringify(nameOf(who))}: ${rounded(chance, 4)}`);
  const answer = { predicted: nameOf(predicted), confidence: rounded(confidence, 4), probabilities: `{${items.join(", ")}}` };
  return { ...cells, ...answer, model_record: `answered ${nameOf(predicted)}` };
}

/** Other names and earlier names that are said in a line, so that `whom network` counts those mentions. */
function aliasesIn(text) {
  const [words, names] = [text.toLowerCase(), talk.present.map((person) => nameOf(person).toLowerCase())];
  const isSaid = (alias) => words.includes(alias.toLowerCase()) && !names.includes(alias.toLowerCase());
  const said = talk.present.flatMap((person) => talk.people[person].also.filter(isSaid).map((alias) => [alias, nameOf(person)]));
  return said.length ? JSON.stringify(Object.fromEntries(said)) : null;
}

/** Lines keep their numbers, by which `whom spot-check` knows them. A split gives 12, 12.1 and 12.2. */
function lineNumbers() {
  const numbered = (number, parts) =>
    parts.map(({ id }, part) => [id, part ? `${number}.${String(part).padStart(String(parts.length - 1).length, "0")}` : number]);
  return new Map([...Map.groupBy(talk.lines, ({ number }) => number)].flatMap((each) => numbered(...each)));
}

/** As `reply_cells` in Python. A checked link keeps the guess beside it, for `whom spot-check`. */
function replyCells(line, numbers, stale) {
  const { predicted, confidence, answered, label } = line.reply;
  const record = [predicted && `guessed ${numbers.get(predicted) ?? "none"} (${confidence.toFixed(2)})`, label !== null && "checked"];
  return { replies_to: numbers.get(linkOf(line)), answered: stale.has(line.id) ? null : answered, reply_record: record.filter(Boolean).join(", ") };
}

function correctedRows(saved) {
  const numbers = lineNumbers();
  // A line's chance of being answered rested on the guesses that an edit has outdated.
  const guessed = new Set(talk.lines.filter(({ reply }) => reply.predicted).map(({ id }) => id));
  const stale = new Set(content.lines.filter((_, at) => !guessed.has(String(at + 1))).map(({ reply }) => reply.predicted));
  return talk.lines.flatMap((line) => {
    const said = {
      ...Object.fromEntries(content.variables.map((name, at) => [name, line.variables[at]])),
      game: content.game,
      line: numbers.get(line.id),
      start: content.timed ? rounded(line.start, 3) : null,
      end: rounded(line.statedEnd, 3),
      speaker: speakerOf(line),
      text: line.text,
      aliases: aliasesIn(line.text),
      speaker_confidence: line.voice.confidence,
      saved,
    };
    const written = line.questions.filter((each) => !each.isPartOfWord && (each.odds || each.isOutdated || each.label !== null));
    const rows = written.length ? written.map((question) => ({ ...said, ...questionCells(line, question) })) : [said];
    return rows.map((row, at) => (row.task === "sti" || !at ? { ...row, ...replyCells(line, numbers, stale) } : row));
  });
}

/** A page is never told whether its download was kept, so the person is asked. */
function save() {
  const time = new Date().toISOString();
  const text = csvText(COLUMNS, correctedRows(time));
  // Without the byte order mark, Excel garbles accents.
  const file = new Blob([/[^\0-\x7f]/.test(text) ? "\ufeff" : "", text], { type: "text/csv" });
  html("a", { href: URL.createObjectURL(file), download: `${content.game}.csv` }).click();
  work.markWritten(time);
  $("#download").hidden = work.isSaved;
}

function confirmSaved() {
  if (!$("#download").hidden) work.markSaved();
}

function showProgress() {
  const questions = talk.lines.flatMap((line) => [line.voice, ...line.questions, line.reply]);
  const count = (test) => questions.filter(test).length;
  const [checked, sampled] = [count(({ isChecked }) => isChecked), count(({ isSampled }) => isSampled)];
  const outdatedCount = count(({ isOutdated, label }) => isOutdated && label === null);
  const parts = [
    sampled > 0 && `sample: ${count(({ isSampled, label }) => isSampled && label !== null)} of ${sampled}`,
    checked > 0 && `${checked} checked`,
    outdatedCount > 0 && `${outdatedCount} outdated`,
    !work.isSaved && "not saved",
  ];
  $("#progress").textContent = parts.filter(Boolean).join(" · ");
  $("#save").classList.toggle("unsaved", !work.isSaved);
  $("#forgetful").hidden = work.isKept;
  $("#download").hidden = true;
}

function showMisfits() {
  const { misfits } = work;
  $("#show-misfits").hidden = !misfits.length;
  $("#show-misfits").textContent = `${counted(misfits.length, "correction")} no longer ${misfits.length === 1 ? "fits" : "fit"}`;
  if (!misfits.length) $("#misfits").close();
  if (!$("#misfits").open) return;
  const items = misfits.map(({ id, step, why }) => {
    const { start = null, speaker, text } = step.place ?? {};
    const said = step.place ? [html("q", {}, `${start === null ? "" : `${clockText(start + content.offset)} `}${speaker}: ${text}`)] : [];
    const dismiss = onSingleClick(html("button", { type: "button" }, "Dismiss"), () => work.take({ kind: "dismiss", ids: [id] }));
    return html("li", {}, html("p", {}, ...said, html("b", {}, stepText(step)), `, but ${why}.`), dismiss);
  });
  $("#misfits ul").replaceChildren(...items);
}

function setUpSaving() {
  onSingleClick($("#save"), save);
  onSingleClick($("#download button"), confirmSaved);
  onSingleClick($("#dismiss-all"), () => work.take({ kind: "dismiss", ids: work.misfits.map(({ id }) => id) }));
  $("#show-misfits").addEventListener("click", () => {
    $("#misfits").showModal();
    showMisfits();
  });
  addEventListener("beforeunload", (event) => !work.isKept && !work.isSaved && event.preventDefault());
  work.onChange(showProgress);
  work.onChange(showMisfits);
}
