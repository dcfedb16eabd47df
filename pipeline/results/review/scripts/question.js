// The chosen answer with all its probabilities, and the keys that decide it.

const LETTER_KEYS = { [EVERYONE]: "E", [NOBODY]: "N", [ABSENT]: "A", [UNKNOWN]: "U" };

class Question {
  static #MOST_IN_ROSTER_ORDER = 9; // more are listed by their probability
  #onDecide;
  #stop = null;
  #digits = "";

  constructor(onDecide) {
    this.#onDecide = onDecide;
    this.show(null);
  }

  /** `stop` is a line with one of its answers, if it has any. */
  show(stop, note = "") {
    [this.#stop, this.#digits] = [stop, ""];
    const answer = stop?.answer;
    const words = stop ? "The model was not asked about this line." : "Choose a line, or press J, to check answers.";
    $("#question").textContent = note || (answer ? Question.#words(stop) : words);
    $("#options").replaceChildren(...this.#options().map((who) => this.#button(answer, who)));
    $("#options").scrollTop = 0;
  }

  /** Whether the key was one that answers. */
  press(key) {
    const options = this.#options();
    if (!options.length) return false;
    if (key === "Enter") {
      this.#onDecide(checks.labelOf(this.#stop.answer) ?? this.#stop.answer.predicted);
      return true;
    }
    const isDigit = /^\d$/.test(key);
    const typed = isDigit ? this.#digits + key : key.toUpperCase();
    const who = options.find((each) => Question.#keyOf(each) === typed);
    if (who !== undefined) this.#onDecide(who);
    else if (!isDigit) this.#digits = "";
    else if (typed.length < numberOf(0).length) this.#digits = typed;
    else this.show(this.#stop, `${typed} is not among the answers. ${Question.#words(this.#stop)}`);
    return who !== undefined || isDigit;
  }

  static #keyOf(who) {
    return LETTER_KEYS[who] ?? numberOf(who);
  }

  static #words({ line, answer }) {
    if (answer.pronoun) {
      const place = line.answers.filter((each) => each.pronoun).indexOf(answer);
      const before = line.pieces.slice(0, 2 * place + 1).join("").slice(-20);
      return `Who is “${answer.pronoun}”${before ? `, after “…${before.trim()}”` : ""}?`;
    }
    return answer.sentence ? `To whom: “${answer.sentence}”` : `Who is ${speakerOf(line)} talking to?`;
  }

  #options() {
    const { line, answer } = this.#stop ?? {};
    if (!answer || answer.row === null) return [];
    const players = [...content.players.keys()].filter((player) => answer.pronoun || player !== line.speaker);
    const options = [...players, ...(answer.pronoun ? [ABSENT] : [EVERYONE, NOBODY]), UNKNOWN];
    const chances = new Map(answer.odds);
    const byChance = (one, other) => (chances.get(other) ?? -1) - (chances.get(one) ?? -1);
    return content.players.length > Question.#MOST_IN_ROSTER_ORDER ? options.sort(byChance) : options;
  }

  #button(answer, who) {
    const chance = new Map(answer.odds).get(who);
    const button = html(
      "button",
      { tabindex: -1, title: nameOf(who), style: `--chance: ${percent(chance ?? 0)}`, "aria-pressed": checks.labelOf(answer) === who },
      html("kbd", {}, Question.#keyOf(who)),
      nameWithDot(who, shortened(nameOf(who), 14)),
      chance === undefined ? "" : chanceText(chance),
    );
    button.addEventListener("click", () => this.#onDecide(who));
    return button;
  }
}
