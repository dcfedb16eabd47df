// The list of lines with their answers, its filters, and the way from one answer to the next.

class Transcript {
  /** Each answer with its line, and each line that has none. */
  stops = content.lines.flatMap((line) => (line.answers.length ? line.answers : [null]).map((answer) => ({ line, answer })));
  chosen = null; // one of `stops`
  #rows = new Map(content.lines.map((line, place) => [line, html("li", { id: `line-${place + 1}`, role: "option" })]));
  #onChoose;
  #current = [];
  #filter = "all";
  #pair = null;
  #tests = {
    all: () => true,
    answered: (line) => line.answers.length > 0,
    errors: (line) => line.answers.some((answer) => isRight(answer) === false),
    doubtful: (line) => line.answers.some((answer) => answer.confidence < this.threshold),
    sampled: (line) => line.answers.some((answer) => answer.sampled),
  };

  constructor(onChoose) {
    this.#onChoose = onChoose;
    for (const [line, row] of this.#rows) {
      row.addEventListener("click", (event) => this.#onClick(line, event));
      $("#lines").append(row);
    }
    for (const button of document.querySelectorAll("[data-filter]")) {
      button.addEventListener("click", () => {
        this.#filter = button.dataset.filter;
        this.applyFilters();
      });
    }
    $("[data-filter=sampled]").hidden = !content.lines.some(this.#tests.sampled);
    $("#threshold").addEventListener("input", () => this.applyFilters());
    $("#pair").addEventListener("click", () => this.showPair(null));
    checks.onChange((answer) => this.#refresh(answer));
    this.#showScore();
    this.#refresh(null);
  }

  get threshold() {
    return $("#threshold").valueAsNumber / 100;
  }

  /** Only the lines that may be from one player to another; null for all. */
  showPair(pair) {
    [this.#pair, this.#filter] = [pair, "all"];
    this.applyFilters();
  }

  choose(stop) {
    const earlier = this.chosen;
    this.chosen = stop;
    for (const each of [earlier, stop]) if (each) this.#style(each.line);
    $("#lines").setAttribute("aria-activedescendant", this.#rows.get(stop.line).id);
  }

  /** The stop `by` places on among the lines on show, or the last that there is. */
  neighbour(by) {
    const shown = this.stops.filter((stop) => stop === this.chosen || this.#matches(stop.line));
    return shown[clamp(Math.max(shown.indexOf(this.chosen), -1) + by, 0, shown.length - 1)];
  }

  /** The next unlabelled answer: a sampled one, else a doubtful one on show, else any on show. */
  nextToCheck(direction) {
    const at = this.stops.indexOf(this.chosen);
    const round = [...this.stops.slice(at + 1), ...this.stops.slice(0, Math.max(at, 0))];
    const open = (direction > 0 ? round : round.reverse()).filter(
      ({ answer }) => answer && answer.row !== null && checks.labelOf(answer) === null,
    );
    const shown = open.filter(({ line }) => this.#matches(line));
    return (
      open.find(({ answer }) => answer.sampled) ?? shown.find(({ answer }) => answer.confidence < this.threshold) ?? shown[0]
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
    for (const line of this.#current) this.#rows.get(line).classList.remove("now");
    for (const line of lines) this.#rows.get(line).classList.add("now");
    this.#current = lines;
  }

  applyFilters() {
    for (const line of content.lines) this.#style(line);
    for (const button of document.querySelectorAll("[data-filter]")) {
      const { filter } = button.dataset;
      button.setAttribute("aria-pressed", filter === this.#filter);
      button.lastChild.textContent = content.lines.filter((line) => this.#matches(line, filter)).length;
    }
    const pair = this.#pair;
    $("#pair").hidden = !pair;
    if (pair) $("#pair").textContent = `${nameOf(pair.from)} → ${nameOf(pair.to)} ×`;
    $("#none").hidden = content.lines.some((line) => this.#matches(line));
    $("#threshold-value").textContent = percent(this.threshold);
    this.reveal();
  }

  #matches(line, filter = this.#filter) {
    return (!this.#pair || this.#pair.lines.has(line)) && this.#tests[filter](line);
  }

  #onClick(line, event) {
    const chips = [...this.#rows.get(line).querySelectorAll(".answer")];
    const stops = this.stops.filter((stop) => stop.line === line);
    this.#onChoose(stops[chips.indexOf(event.target.closest(".answer"))] ?? stops[0]);
  }

  #refresh(changed) {
    for (const [line, row] of this.#rows) {
      if (changed && !line.answers.includes(changed)) continue;
      row.replaceChildren(html("time", {}, clockText(line.start)), html("p", { class: "said" }, ...saidNodes(line)));
      if (line.answers.length) row.append(html("p", { class: "answers" }, ...line.answers.map(Transcript.#chip)));
      this.#style(line);
    }
    if (!changed) this.applyFilters();
  }

  /** The chosen line stays on show under any filter. */
  #style(line) {
    const [row, isChosen, matches] = [this.#rows.get(line), line === this.chosen?.line, this.#matches(line)];
    row.hidden = !matches && !isChosen;
    row.classList.toggle("filtered-out", !matches);
    row.setAttribute("aria-selected", isChosen);
    row.querySelectorAll(".answer").forEach((chip, place) => {
      chip.classList.toggle("doubtful", line.answers[place].confidence < this.threshold);
      chip.classList.toggle("chosen", line.answers[place] === this.chosen?.answer);
    });
  }

  static #chip(answer) {
    const [decision, right] = [checks.decisionOn(answer), isRight(answer)];
    let [kind, verdict] = ["", answer.sampled ? "· sampled" : ""];
    if (decision !== null) [kind, verdict] = [" checked", decision === answer.predicted ? "✓ accepted" : `→ ${nameOf(decision)}`];
    else if (right) [kind, verdict] = [" right", "✓"];
    else if (right === false) [kind, verdict] = [" wrong", `✗ labelled ${nameOf(answer.label)}`];
    else if (answer.label !== null) verdict = `· labelled ${nameOf(answer.label)}`;
    const sentence = answer.sentence ? `“${shortened(answer.sentence, 24)}” ` : "";
    return html(
      "span",
      { class: `answer${kind}` },
      answer.pronoun ? `“${answer.pronoun}” is ` : `${sentence}to `,
      nameWithDot(answer.predicted),
      ` ${chanceText(answer.confidence)} `,
      html("span", { class: "verdict" }, verdict),
    );
  }

  /** Of the transcript's own labels. Decisions made here are mostly on doubtful answers, and would mislead. */
  #showScore() {
    const labelled = content.lines.flatMap((line) => line.answers).filter((answer) => answer.label !== null);
    const judged = labelled.filter((answer) => isRight(answer) !== null);
    const leftOut = [
      [labelled.length - judged.length, "with a label that the model cannot give"],
      [content.labels - labelled.length, "that it was not asked about"],
    ].flatMap(([count, why]) => (count > 0 ? [`${count} ${why}`] : []));
    $("#score").append(
      html("strong", {}, `${judged.filter(isRight).length} of ${judged.length} labelled answers right.`),
      leftOut.length ? ` Left out: ${leftOut.join(", and ")}.` : "",
    );
    $("#score").hidden = !content.labels;
    $("[data-filter=errors]").hidden = !judged.length;
  }
}
