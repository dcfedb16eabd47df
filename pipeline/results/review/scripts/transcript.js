// The list of lines with their answers, its filters, and the way from one question to the next.
// A stop is a line with one of its questions, or with its `voice`, which asks who the speaker is.

const LEAST_LISTED_SHARE = 0.05; // a click on a count lists the lines that add this much to it

const isOpen = (question) => !question.isChecked && (question.label ?? null) === null && !question.isPartOfWord;
// Most reply links are in doubt, so they have a filter of their own.
const isDoubtful = (question) => isOpen(question) && question.task !== "reply" && (question.confidence ?? 1) < work.threshold;
const stopsOf = (line) => [line.voice, ...line.questions, line.reply].map((question) => ({ line, question }));

/** The same stop among today's lines, since every edit makes new ones. Undefined if its line has gone. */
function currentStop({ line: { id }, question }) {
  const line = lineWithId(id);
  if (!line) return undefined;
  const same = stopsOf(line).find((stop) => stop.question.task === question?.task && stop.question.span?.[0] === question.span?.[0]);
  return same ?? { line, question: line.questions[0] };
}

/** A line's speaker and words, with each pronoun that has an answer underlined in that person's colour. */
function saidNodes(line) {
  let reached = 0;
  const words = pronounsOf(line).filter((question) => bestOf(question) !== null).flatMap((question) => {
    const before = line.text.slice(reached, question.span[0]);
    reached = question.span[1];
    return [before, html("mark", { style: `--colour: ${colourOf(bestOf(question))}` }, line.text.slice(...question.span))];
  });
  return [nameWithDot(line.speaker, speakerOf(line)), html("bdi", {}, ...words, line.text.slice(reached))];
}

class Transcript {
  chosen = null;
  #rows = new Map(); // by line
  #drawnWith = []; // what every row depends on
  #onChoose;
  #current = [];
  #filter = "all";
  #pair = null;
  #tests = {
    all: () => true,
    answered: (question) => Boolean(question.odds),
    errors: (question) => question.isRight === false,
    doubtful: isDoubtful,
    replies: (reply) => reply.task === "reply" && linkOf({ reply }) !== NO_LINE,
    sampled: (question) => Boolean(question.isSampled),
  };

  constructor(onChoose) {
    this.#onChoose = onChoose;
    for (const button of document.querySelectorAll("[data-filter]")) {
      button.addEventListener("click", () => this.#show(button.dataset.filter, this.#pair));
    }
    for (const filter of ["sampled", "replies"]) $(`[data-filter=${filter}]`).hidden = !talk.lines.some((line) => this.#matches(line, filter));
    $("#threshold").addEventListener("input", (event) => {
      work.setThreshold(event.target.valueAsNumber);
      this.reveal();
    });
    $("#pair").addEventListener("click", () => this.showPair(null));
    work.onChange(() => this.#refresh());
    Transcript.#showScore();
  }

  get showsReplies() {
    return this.#filter === "replies";
  }

  /** Only the lines that add to the count `from` one person `to` another. Null shows all. */
  showPair(pair) {
    this.#show("all", pair);
  }

  choose(stop) {
    const earlier = this.chosen;
    this.chosen = stop;
    for (const each of [earlier, stop]) if (each) this.#style(each.line);
    $("#lines").setAttribute("aria-activedescendant", `line-${stop.line.id}`);
  }

  /** The stop `by` places on among the lines on show, or the last that there is. */
  neighbour(by) {
    const isChosen = (question) => question === this.chosen?.question;
    const isListed = ({ line, question }) =>
      this.showsReplies ? question === line.reply : question !== line.reply && (question !== line.voice || isDoubtful(question));
    const shown = talk.lines.flatMap(stopsOf).filter((stop) => isChosen(stop.question) || (isListed(stop) && this.#matches(stop.line)));
    return shown[clamp(shown.findIndex(({ question }) => isChosen(question)) + by, 0, shown.length - 1)];
  }

  /** Sampled answers come first, then doubtful speakers, then doubtful answers. A filter adds all that it shows. */
  nextToCheck() {
    const stops = talk.lines.flatMap(stopsOf);
    const at = stops.findIndex(({ question }) => question === this.chosen?.question);
    const round = [...stops.slice(at + 1), ...stops.slice(0, at + 1)];
    const first = (test) => round.find(({ line, question }) => test(question) && this.#matches(line));
    const isAskedFor = (question) =>
      this.#filter === "errors"
        ? this.#tests.errors(question)
        : isOpen(question) && question.odds && (this.#filter === "answered" || (this.#pair && question.task === "sti"));
    if (this.showsReplies) return first((question) => isOpen(question) && this.#tests.replies(question));
    return (
      round.find(({ question }) => question.isSampled && isOpen(question)) ??
      first((question) => question.task === "speaker" && isDoubtful(question)) ??
      first(isDoubtful) ??
      first(isAskedFor)
    );
  }

  /** Scroll, if need be, so that the chosen line shows with the lines around it. */
  reveal() {
    const [list, row] = [$("#lines"), this.#rows.get(this.chosen?.line)];
    if (!row) return;
    const [top, margin] = [row.offsetTop - list.scrollTop, list.clientHeight / 6];
    if (top >= margin && top + row.offsetHeight <= list.clientHeight - margin) return;
    list.scrollTop = row.offsetTop - Math.max(0, (list.clientHeight - row.offsetHeight) / 2);
  }

  mark(lines) {
    for (const line of this.#current) this.#rows.get(line)?.classList.remove("now");
    for (const line of lines) this.#rows.get(line)?.classList.add("now");
    this.#current = lines;
  }

  #show(filter, pair) {
    [this.#filter, this.#pair] = [filter, pair];
    this.#refresh();
    for (const line of talk.lines) this.#style(line);
    this.reveal();
  }

  #matches(line, filter = this.#filter) {
    const isOfPair = !this.#pair || shareOf(line, this.#pair) >= LEAST_LISTED_SHARE;
    return isOfPair && [line.voice, line.reply, ...line.questions].some(this.#tests[filter]);
  }

  /** Only the rows of changed lines are made again, which keeps a key quick in a long transcript. */
  #refresh() {
    if (this.#pair && ![this.#pair.from, this.#pair.to].every((who) => who < 0 || talk.present.includes(who))) this.#pair = null;
    this.chosen &&= currentStop(this.chosen) ?? null;
    const drawnWith = [talk.people, work.threshold, this.#pair];
    const kept = new Set(drawnWith.every((each, at) => each === this.#drawnWith[at]) ? talk.lines : []);
    this.#drawnWith = drawnWith;
    // A reply's row quotes the line that it answers.
    const changed = new Set([...kept].filter((line) => !this.#rows.has(line)).map(({ id }) => id));
    for (const [line, row] of this.#rows) {
      if (kept.has(line) && !changed.has(linkOf(line))) continue;
      row.remove();
      this.#rows.delete(line);
    }
    let below = null;
    for (const line of talk.lines.toReversed()) {
      if (!this.#rows.has(line)) {
        this.#rows.set(line, $("#lines").insertBefore(this.#row(line), below));
        this.#style(line);
      }
      below = this.#rows.get(line);
    }
    this.#showFilters();
  }

  #showFilters() {
    for (const button of document.querySelectorAll("[data-filter]")) {
      const { filter } = button.dataset;
      const lines = talk.lines.filter((line) => this.#matches(line, filter));
      const left = () => lines.flatMap(stopsOf).filter(({ question }) => isDoubtful(question)).length;
      button.setAttribute("aria-pressed", filter === this.#filter);
      button.lastChild.textContent = filter === "doubtful" ? left() : lines.length;
      if (filter === this.#filter) $("#none").hidden = lines.length > 0;
    }
    $("#threshold").value = Math.round(100 * work.threshold);
    $("#threshold-value").textContent = percent(work.threshold);
    const pair = this.#pair;
    $("#pair").hidden = $("#shares").hidden = !pair;
    if (!pair) return;
    const shares = talk.lines.map((line) => shareOf(line, pair));
    const listed = shares.filter((share) => share >= LEAST_LISTED_SHARE);
    const [all, most] = [shares, listed].map((each) => each.reduce((sum, share) => sum + share, 0));
    const rest = all - most >= 0.05 ? ` Less likely lines, which are not shown, add ${(all - most).toFixed(1)}.` : "";
    $("#pair").textContent = `${shortened(nameOf(pair.from), 14)} → ${shortened(nameOf(pair.to), 14)} ×`;
    $("#shares").textContent = `Each line adds its probability, which makes ${all.toFixed(1)}.${rest}`;
  }

  #row(line) {
    const said = html("p", { class: "said" }, ...saidNodes(line));
    const row = html("li", { id: `line-${line.id}`, role: "option" }, html("time", {}, clockText(line.start + content.offset)), said);
    const chips = stopsOf(line).flatMap(({ question }, at) => Transcript.#chip(line, question).map((chip) => fill(chip, { "data-stop": at }, [])));
    const share = this.#pair ? shareOf(line, this.#pair) : 0;
    if (share) chips.push(html("span", { class: "share" }, `adds ${share.toFixed(2)} to ${shortened(nameOf(this.#pair.to), 20)}`));
    if (chips.length) row.append(html("p", { class: "answers" }, ...chips));
    fill(said.firstChild, { "data-stop": 0, title: "Change the speaker" }, []);
    row.addEventListener("click", (event) => {
      const at = event.target.closest("[data-stop]")?.dataset.stop ?? (this.showsReplies ? -1 : isDoubtful(line.voice) ? 0 : 1);
      this.#onChoose(stopsOf(line).at(at), event);
    });
    return row;
  }

  /** The chosen line stays on show under any filter. */
  #style(line) {
    const [row, isChosen, matches] = [this.#rows.get(line), line === this.chosen?.line, this.#matches(line)];
    if (!row) return;
    row.hidden = !matches && !isChosen;
    row.classList.toggle("filtered-out", !matches);
    row.setAttribute("aria-selected", isChosen);
    const chosen = isChosen ? stopsOf(line).findIndex(({ question }) => question === this.chosen.question) : -1;
    for (const chip of row.querySelectorAll(".answer")) chip.classList.toggle("chosen", Number(chip.dataset.stop) === chosen);
  }

  /** One chip, or none for a question about which nothing is known. */
  static #chip(line, question) {
    const { task, span, label, odds, predicted, confidence, isChecked, isRight } = question;
    const chip = (kind, ...nodes) => [html("span", { class: `answer ${isDoubtful(question) ? "doubtful" : kind}` }, ...nodes)];
    const verdict = (words) => html("span", { class: "verdict" }, words);
    if (task === "speaker") {
      if (isChecked) return chip("checked", "speaker ", verdict("✓"));
      return isDoubtful(question) ? chip("", `speaker? ${chanceText(confidence)}`) : [];
    }
    if (task === "reply") {
      const target = linkOf(line) === NO_LINE ? undefined : lineWithId(linkOf(line));
      if (!target) return isChecked && predicted ? chip("checked", "↩ no line ", verdict("✓")) : [];
      const said = nameWithDot(target.speaker, `“${shortened(target.text, 30)}”`);
      return chip(isChecked ? "checked" : "", "↩ ", said, " ", isChecked ? verdict("✓") : chanceText(confidence));
    }
    const words = `“${shortened(line.text.slice(...span), 24)}” `;
    const about = task === "pcr" ? `${words}is ` : `${isSentence(line, question) ? words : ""}to `;
    const named = (who) => nameWithDot(who, shortened(nameOf(who), 24));
    if (!odds && label === null) return question.isOutdated ? chip("outdated", `${about}? · outdated by an edit`) : [];
    if (!odds) return chip(isChecked ? "checked" : "", about, named(label), " ", verdict(isChecked ? "✓ checked" : "· labelled"));
    const answer = [about, named(predicted), ` ${chanceText(confidence)} `];
    const labelName = label === null ? "" : shortened(nameOf(label), 24);
    if (isChecked) return chip("checked", ...answer, verdict(label === predicted ? "✓ accepted" : `→ ${labelName}`));
    if (isRight) return chip("right", ...answer, verdict("✓"));
    if (isRight === false) return chip("wrong", ...answer, verdict(`✗ labelled ${labelName}`));
    return chip("", ...answer, verdict(labelName ? `· labelled ${labelName}` : question.isSampled ? "· sampled" : ""));
  }

  /** Corrections are left out. They are mostly of doubtful answers, so a score of them would mislead. */
  static #showScore() {
    const labelled = content.lines.flatMap((line) => line.questions).filter(({ label, isChecked }) => label !== null && !isChecked);
    const count = (test) => labelled.filter(test).length;
    const judged = count(({ isRight }) => isRight !== undefined);
    const leftOut = [
      [count(({ odds }) => odds) - judged, "with a label that the model cannot give"],
      [count(({ odds }) => !odds), "that it was not asked about"],
    ].flatMap(([number, why]) => (number > 0 ? [`${number} ${why}`] : []));
    $("#score").append(
      html("strong", {}, `${count(({ isRight }) => isRight)} of ${judged} labelled answers right.`),
      leftOut.length ? ` Left out: ${leftOut.join(", and ")}.` : "",
    );
    $("#score").hidden = !labelled.length;
    $("[data-filter=errors]").hidden = !judged;
  }
}
