// A person's decisions and names. The browser keeps them over a reload.

class Checks {
  #key = `whom review 1 ${content.id}`;
  // People are stored by their roster name, which outlives a change of the roster's order.
  #work = { decisions: {}, names: [], isSaved: true };
  #undone = [];
  #listeners = [];
  isKept = true;

  /** Takes up the work that the browser has kept, and follows other tabs from then on. */
  restore() {
    addEventListener("storage", (event) => event.key === this.#key && this.#load());
    this.#load();
  }

  /** `listener` gets the answer that changed, or null where anything may have. */
  onChange(listener) {
    this.#listeners.push(listener);
  }

  get isSaved() {
    return this.#work.isSaved;
  }

  nameOf(player) {
    const { name } = content.players[player];
    return this.#work.names.find(([earlier]) => earlier === name)?.[1] ?? name;
  }

  /** What was decided on this page, unless the transcript's own label has changed since. */
  decisionOn(answer) {
    const decision = this.#work.decisions[answer.id];
    if (!decision || decision.over !== Checks.#stored(answer.label)) return null;
    if (typeof decision.is === "number") return decision.is;
    const player = content.players.findIndex(({ name }) => name === decision.is);
    return player < 0 ? null : player;
  }

  labelOf(answer) {
    return this.decisionOn(answer) ?? answer.label;
  }

  bestOf(answer) {
    return this.decisionOn(answer) ?? answer.predicted;
  }

  /** Null takes the decision back. */
  decide(answer, who) {
    this.#undone.push([answer, this.decisionOn(answer)]);
    this.#set(answer, who);
  }

  /** Returns the answer whose decision was undone, if any. */
  undo() {
    const [answer, earlier] = this.#undone.pop() ?? [];
    if (answer) this.#set(answer, earlier);
    return answer;
  }

  rename(names) {
    this.#work.names = content.players.map(({ name }, player) => [name, names[player]]);
    this.#store(false, null);
  }

  markSaved() {
    this.#store(true, null);
  }

  static #stored(who) {
    return who !== null && who >= 0 ? content.players[who].name : who;
  }

  #set(answer, who) {
    if (who === null) delete this.#work.decisions[answer.id];
    else this.#work.decisions[answer.id] = { is: Checks.#stored(who), over: Checks.#stored(answer.label) };
    this.#store(false, answer);
  }

  #load() {
    try {
      this.#work = JSON.parse(localStorage.getItem(this.#key)) ?? this.#work;
    } catch {
      this.isKept = false;
    }
    this.#tell(null);
  }

  #store(isSaved, answer) {
    this.#work.isSaved = isSaved;
    try {
      localStorage.setItem(this.#key, JSON.stringify(this.#work));
    } catch {
      this.isKept = false;
    }
    this.#tell(answer);
  }

  #tell(answer) {
    for (const listener of this.#listeners) listener(answer);
  }
}

const checks = new Checks();
