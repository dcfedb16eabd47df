// The corrected file: the CSV of `whom predict`, with the decisions as labels.

/** A spreadsheet would run this as a formula; whom reads the apostrophe back out. */
const guarded = (text) => (/^'*\s*[=+\-@]/.test(text) ? `'${text}` : text);
const csvCell = (text) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

function correctedFile() {
  const { header, rows } = content.sheet;
  const answers = new Map(content.lines.flatMap((line) => line.answers).map((answer) => [answer.row, answer]));
  const renamed = new Map(content.players.map(({ name }, player) => [guarded(name), guarded(nameOf(player))]));
  const filled = rows.map((cells, place) => {
    const row = Object.fromEntries(header.map((column, at) => [column, cells[at]]));
    const [line, answer] = [content.lines[row.line - 1], answers.get(place)];
    row.speaker = guarded(speakerOf(line));
    row.text = guarded(line.pieces.join(""));
    row.label = renamed.get(row.label) ?? row.label;
    if (answer) {
      const decision = checks.decisionOn(answer);
      if (decision !== null) row.label = guarded(nameOf(decision));
      row.predicted = guarded(nameOf(answer.predicted));
      row.model_record = `answered ${nameOf(answer.predicted)}`;
      row.probabilities = `{${answer.odds.map(([who, chance]) => `${JSON.stringify(nameOf(who))}: ${chance}`).join(", ")}}`;
    }
    return header.map((column) => row[column]);
  });
  const text = [header, ...filled].map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
  // Without the mark, Excel garbles accents.
  return /[^\0-\x7f]/.test(text) ? `\ufeff${text}` : text;
}

function save() {
  const href = URL.createObjectURL(new Blob([correctedFile()], { type: "text/csv" }));
  html("a", { href, download: `${content.game}.csv` }).click();
  checks.markSaved();
}

function showProgress() {
  const answers = content.lines.flatMap((line) => line.answers);
  const decided = answers.filter((answer) => checks.decisionOn(answer) !== null).length;
  const sampled = answers.filter((answer) => answer.sampled);
  const done = sampled.filter((answer) => checks.labelOf(answer) !== null).length;
  const parts = [
    sampled.length > 0 && `sample: ${done} of ${sampled.length}`,
    decided > 0 && `${decided} checked`,
    !checks.isSaved && "not saved",
  ];
  $("#progress").textContent = parts.filter(Boolean).join(" · ");
  $("#save").classList.toggle("unsaved", !checks.isSaved);
  $("#forgetful").hidden = checks.isKept;
}

function setUpSaving() {
  $("#save").addEventListener("click", save);
  addEventListener("beforeunload", (event) => !checks.isKept && !checks.isSaved && event.preventDefault());
  checks.onChange(showProgress);
  showProgress();
}
