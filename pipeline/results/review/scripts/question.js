// The chosen question with its possible answers, and the keys that decide it.

const NEW_PERSON = -5;
const LETTER_KEYS = { [EVERYONE]: "E", [NOBODY]: "N", [ABSENT]: "A", [UNKNOWN]: "U", [NEW_PERSON]: "N" };

class QuestionPanel {
  static #MOST_IN_ROSTER_ORDER = 9; // more are listed by their probability
  #onDecide;
  #stop = null;
  #digits = "";

  constructor(onDecide) {
    this.#onDecide = onDecide;
    this.show(null);
  }

  /** `stop` is a line with one of its questions. */
  show(stop) {
    [this.#stop, this.#digits] = [stop, ""];
    $("#question").textContent = stop ? QuestionPanel.#words(stop) : "Choose a line, or press J, to start checking.";
    const buttons = this.#isLink ? this.#links().map((link) => this.#linkButton(...link)) : this.#options().map((who) => this.#button(who));
    $("#options").replaceChildren(...buttons);
    $("#options").scrollTop = 0;
    for (const button of document.querySelectorAll("#tools .on-line")) button.disabled = !stop;
  }

  /** Whether the key was one that answers. */
  press(key) {
    const options = this.#isLink ? this.#links() : this.#options();
    if (!options.length) return false;
    if (key === "Enter") {
      const who = this.#label ?? this.#stop.question.predicted;
      if (who === undefined) say("There is no answer to accept. Choose one.");
      else this.#onDecide(who);
      return true;
    }
    const isDigit = /^\d$/.test(key);
    if (this.#isLink) {
      const link = options.find(([each]) => each === key);
      if (link) this.#onDecide(link[1]);
      return isDigit;
    }
    const typed = isDigit ? this.#digits + key : key.toUpperCase();
    const who = options.find((each) => QuestionPanel.#keyOf(each) === typed);
    const isPartial = isDigit && typed.length < numberOf(0).length;
    this.#digits = isPartial ? typed : "";
    if (who !== undefined) this.#onDecide(who);
    else if (isDigit && !isPartial) say(`${typed} is not among the answers.`);
    return who !== undefined || isDigit;
  }

  get #isLink() {
    return this.#stop?.question.task === "reply";
  }

  /** A key and an id for no line, and for each of the nearest lines above. */
  #links() {
    const at = talk.lines.indexOf(this.#stop.line);
    const above = talk.lines.slice(Math.max(at - 9, 0), at).toReversed();
    return [["0", NO_LINE], ...above.map(({ id }, back) => [String(back + 1), id])];
  }

  #linkButton(key, id) {
    const [line, { predicted, confidence }] = [lineWithId(id), this.#stop.question];
    const chance = id === predicted ? confidence : undefined;
    const button = html(
      "button",
      { tabindex: -1, title: line?.text ?? "", style: `--chance: ${percent(chance ?? 0)}`, "aria-pressed": this.#label === id },
      html("kbd", {}, key),
      line ? nameWithDot(line.speaker, shortened(line.text, 22)) : "No line",
      chance === undefined ? "" : chanceText(chance),
    );
    return onSingleClick(button, () => this.#onDecide(id));
  }

  get #label() {
    const { line, question } = this.#stop;
    return question.task === "speaker" ? line.speaker : question.label;
  }

  static #keyOf(who) {
    return LETTER_KEYS[who] ?? numberOf(who);
  }

  static #words({ line, question }) {
    if (question.task === "speaker") return "Who says this?";
    if (question.task === "reply") return "Which line does this answer? For one further up, Shift+click it.";
    const words = line.text.slice(...question.span);
    if (question.task === "pcr") {
      const before = line.text.slice(0, question.span[0]).trim().replace(/^.*?\s(.{15,25})$/, "…$1");
      return `Who is “${words}”${before ? `, after “${shortened(before, 30)}”` : ""}?`;
    }
    if (isSentence(line, question)) return `To whom: “${shortened(words, 45)}”`;
    return `Who is ${shortened(speakerOf(line) || "this voice", 24)} talking to?`;
  }

  #options() {
    const { line, question } = this.#stop ?? {};
    if (!question || question.isPartOfWord) return [];
    if (question.task === "speaker") return [...talk.present, ...(talk.present.length < content.mostPeople ? [NEW_PERSON] : [])];
    const people = talk.present.filter((person) => question.task === "pcr" || person !== line.speaker);
    const options = [...people, ...(question.task === "pcr" ? [ABSENT] : [EVERYONE, NOBODY]), UNKNOWN];
    const chances = new Map(question.odds);
    const byChance = (one, other) => (chances.get(other) ?? -1) - (chances.get(one) ?? -1);
    return talk.present.length > QuestionPanel.#MOST_IN_ROSTER_ORDER ? options.sort(byChance) : options;
  }

  #button(who) {
    const chance = new Map(this.#stop.question.odds).get(who);
    const name = who === NEW_PERSON ? "Someone new" : nameOf(who);
    const button = html(
      "button",
      { tabindex: -1, title: name, style: `--chance: ${percent(chance ?? 0)}`, "aria-pressed": this.#label === who },
      html("kbd", {}, QuestionPanel.#keyOf(who)),
      nameWithDot(who, shortened(name, 14)),
      chance === undefined ? "" : chanceText(chance),
    );
    return onSingleClick(button, () => this.#onDecide(who));
  }
}

/** A message under the question. It stays until another line or question is chosen. */
function say(words) {
  $("#note").textContent = words;
}
