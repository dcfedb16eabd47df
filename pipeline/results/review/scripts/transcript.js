// The list of lines with their answers, and its filters.

class Transcript {
  #rows;
  #current = [];
  #filter = "all";
  #pair = null;
  #tests = {
    all: () => true,
    answered: (line) => line.answers.length > 0,
    errors: (line) => line.answers.some((answer) => answer.right === false),
    doubtful: (line) => line.answers.some((answer) => answer.confidence < this.threshold),
  };

  constructor(onChoose) {
    this.#rows = new Map(content.lines.map((line) => [line, this.#row(line, onChoose)]));
    for (const row of this.#rows.values()) $("#lines").append(row);
    for (const button of document.querySelectorAll("[data-filter]")) {
      button.addEventListener("click", () => {
        this.#filter = button.dataset.filter;
        this.#applyFilters();
      });
    }
    $("#threshold").addEventListener("input", () => this.#applyFilters());
    $("#pair").addEventListener("click", () => this.showPair(null));
    this.#showScore();
    this.#applyFilters();
  }

  get threshold() {
    return $("#threshold").valueAsNumber / 100;
  }

  /** Only the lines from one player to another; null for all. */
  showPair(pair) {
    this.#pair = pair;
    $("#pair").hidden = !pair;
    if (pair) $("#pair").textContent = `${nameOf(pair.from)} → ${nameOf(pair.to)} ×`;
    this.#filter = "all";
    this.#applyFilters();
  }

  mark(lines) {
    if (lines.length === this.#current.length && lines.every((line) => this.#current.includes(line))) return;
    for (const line of this.#current) this.#rows.get(line).classList.remove("now");
    for (const line of lines) this.#rows.get(line).classList.add("now");
    this.#current = lines;
    const [list, row] = [$("#lines"), this.#rows.get(lines.at(-1))];
    // The list stays still under someone who is reading it.
    if (!row || row.hidden || list.matches(":hover")) return;
    const top = row.offsetTop - list.scrollTop;
    if (top < 0 || top + row.offsetHeight > list.clientHeight) list.scrollTop = row.offsetTop - 80;
  }

  #row(line, onChoose) {
    const row = html(
      "li",
      { tabindex: 0 },
      html("time", {}, clockText(line.start)),
      html("p", { class: "said" }, ...saidNodes(line)),
    );
    if (line.answers.length) row.append(html("p", { class: "answers" }, ...line.answers.map(Transcript.#chip)));
    row.addEventListener("click", () => onChoose(line));
    row.addEventListener("keydown", (event) => event.key === "Enter" && onChoose(line));
    return row;
  }

  static #chip(answer) {
    const kind = { true: " right", false: " wrong", null: "" }[answer.right];
    const label = answer.label === null ? "" : `${answer.right === null ? "·" : "✗"} labelled ${answer.label}`;
    const verdict = answer.right ? "✓" : label;
    const odds = answer.odds.map(([player, chance]) => `${nameOf(player)} ${chanceText(chance)}`);
    return html(
      "span",
      { class: `answer${kind}`, title: odds.join("\n") },
      answer.pronoun ? `“${answer.pronoun}” is ` : "to ",
      nameWithDot(answer.predicted),
      ` ${chanceText(answer.confidence)} `,
      html("span", { class: "verdict" }, verdict),
    );
  }

  #showScore() {
    const judged = content.lines.flatMap((line) => line.answers).filter((answer) => answer.right !== null);
    const right = judged.filter((answer) => answer.right).length;
    if (judged.length) $("#score").textContent = `${right} of ${judged.length} labelled answers right`;
    $("[data-filter=errors]").hidden = !judged.length;
  }

  #applyFilters() {
    const pair = this.#pair;
    const isOfPair = (line) => !pair || (line.speaker === pair.from && addresseeOf(line) === pair.to);
    const shown = (line) => isOfPair(line) && this.#tests[this.#filter](line);
    for (const [line, row] of this.#rows) {
      row.hidden = !shown(line);
      row.querySelectorAll(".answer").forEach((chip, place) => {
        chip.classList.toggle("doubtful", line.answers[place].confidence < this.threshold);
      });
    }
    for (const button of document.querySelectorAll("[data-filter]")) {
      const { filter } = button.dataset;
      button.setAttribute("aria-pressed", filter === this.#filter);
      button.lastChild.textContent = content.lines.filter(isOfPair).filter(this.#tests[filter]).length;
    }
    $("#none").hidden = content.lines.some(shown);
    $("#threshold-value").textContent = percent(this.threshold);
  }
}
