// The steps that a person has taken, in order. The browser keeps them, and each page replays them.

class Work {
  static #SAMPLE_SIZE = 100;
  // Two recordings may have one name. They count as one talk if they share this many of their phrases.
  // Two different meetings of the AMI corpus share 8% at most.
  static #LEAST_SHARED = 0.3;
  #prefix = `whom review 2 ${content.game}\n`;
  #key = this.#prefix + content.id;
  #kept = { pages: [], phrases: [], path: "", steps: [], undone: [], saves: [], savedStep: null, threshold: 60 };
  #strangers = []; // steps on another talk of this name, whose page this one has replaced
  #listeners = [];
  /** For each step that is not already in the transcript: the `step`, and what `talk.apply` made of it. */
  outcomes = [];
  isKept = true;

  /** Takes up what the browser has kept, and follows other tabs from then on. */
  restore() {
    addEventListener("storage", (event) => event.key?.startsWith(this.#prefix) && this.#load());
    this.#load();
  }

  onChange(listener) {
    this.#listeners.push(listener);
  }

  get isSaved() {
    return !this.#lastEdit || this.#lastEdit === this.#kept.savedStep;
  }

  /** An answer or a speaker is doubtful under this confidence. */
  get threshold() {
    return this.#kept.threshold / 100;
  }

  setThreshold(percentage) {
    this.#kept.threshold = percentage;
    this.#store();
  }

  /** The corrections that no longer fit, each with an `id`, its `step`, and `why`. */
  get misfits() {
    const found = new Map(this.#strangers.map((step) => [step.id, { id: step.id, step, why: "it was made on another transcript" }]));
    // A later decision on the same question replaces an earlier one.
    const subjectOf = ({ id, kind, place, task, span }) => (place ? JSON.stringify([kind, place, task, span]) : id);
    for (const { step, misfit, lost } of this.outcomes) {
      if (found.size) found.delete(subjectOf(step));
      if (misfit && step.to !== null) found.set(subjectOf(step), { id: step.id, step, why: misfit });
      for (const [at, each] of lost.entries()) found.set(`${step.id} ${at}`, { id: `${step.id} ${at}`, ...each });
    }
    const dismissed = new Set(this.#kept.steps.flatMap(({ ids }) => ids ?? []));
    return [...found.values()].filter(({ id }) => !dismissed.has(id));
  }

  /** Returns the outcome. A step that does not fit is not kept. */
  take(step) {
    const outcome = this.#add(step);
    if (!outcome.misfit) this.#store();
    return outcome;
  }

  /** Returns the outcome that was taken back, if there was one. */
  undo() {
    const outcome = this.outcomes.pop();
    if (!outcome) return undefined;
    outcome.revert();
    this.#kept.steps.splice(this.#kept.steps.lastIndexOf(outcome.step), 1);
    this.#kept.undone.push({ ...outcome.step, savedAt: undefined });
    this.#store();
    return outcome;
  }

  redo() {
    const step = this.#kept.undone.pop();
    if (!step) return undefined;
    this.#kept.steps.push(step);
    this.outcomes.push(Work.#applied(step));
    this.#store();
    return this.outcomes.at(-1);
  }

  /** Notes which steps a file holds, so that a page made from that file does not repeat them. */
  markWritten(time) {
    for (const { step, misfit } of this.outcomes) if (!misfit && step.kind !== "dismiss") step.savedAt ??= time;
    this.#kept.saves.push(time);
    this.#store();
  }

  markSaved() {
    this.#kept.savedStep = this.#lastEdit;
    this.#store();
  }

  get #lastEdit() {
    return this.outcomes.findLast(({ step, misfit }) => !misfit && step.kind !== "dismiss")?.step.id;
  }

  static #applied(step) {
    return { step, ...(step.kind === "dismiss" ? { lost: [], revert() {} } : talk.apply(step)) };
  }

  #add(step) {
    const outcome = Work.#applied({ id: Math.random().toString(36).slice(2, 10), ...step });
    if (outcome.misfit) return outcome;
    this.outcomes.push(outcome);
    this.#kept.steps.push(outcome.step);
    this.#kept.undone = [];
    return outcome;
  }

  /** The hash of every three words in a row. */
  static #phrases() {
    const words = content.lines.flatMap(({ text }) => wordsOf(text).map(({ key }) => key));
    return new Set(words.map((_, at) => hashOf(words.slice(at, at + 3).join(" "))));
  }

  #load() {
    let [works, oldWork] = [[], null];
    try {
      const storage = localStorage;
      const keys = Object.keys(storage).filter((key) => key.startsWith(this.#prefix));
      works = keys.map((key) => ({ key, kept: JSON.parse(storage.getItem(key)) }));
      oldWork = JSON.parse(storage.getItem(`whom review 1 ${content.id}`));
    } catch {
      this.isKept = false;
    }
    const own = this.#ownAmong(works);
    if (own) [this.#key, this.#kept] = [own.key, own.kept];
    const replaced = works.filter((each) => each !== own && each.kept.path === location.pathname);
    this.#strangers = replaced.flatMap(({ kept }) => kept.steps.filter(({ kind, savedAt }) => kind !== "dismiss" && !savedAt));

    for (const outcome of this.outcomes.toReversed()) outcome.revert();
    const isInTranscript = ({ savedAt }) => this.#kept.saves.includes(content.savedAt) && savedAt <= content.savedAt;
    this.outcomes = this.#kept.steps.filter((step) => !isInTranscript(step)).map(Work.#applied);
    if (!own && oldWork) this.#migrate(oldWork);
    this.#tell();
  }

  #ownAmong(works) {
    const known = works.find(({ kept }) => kept.pages.includes(content.id) || kept.saves.includes(content.savedAt));
    if (known || !works.length) return known;
    const phrases = Work.#phrases();
    const shared = ({ kept }) => kept.phrases.filter((each) => phrases.has(each)).length / kept.phrases.length;
    return works.filter((each) => shared(each) >= Work.#LEAST_SHARED).sort((one, other) => shared(other) - shared(one))[0];
  }

  /** Version 1 kept each decision under its line's index, its task and its span in code points. */
  #migrate({ decisions, names, isSaved }) {
    for (const [id, { is, over }] of Object.entries(decisions)) {
      const [at, ...points] = id.match(/\d+/g).map(Number);
      const line = talk.lines[at];
      const span = points.length ? points.map((point) => [...line.text].slice(0, point).join("").length) : null;
      this.#add({ kind: "label", place: talk.placeOf(line), task: id.split(" ")[1], span, from: over, to: is });
    }
    const renamed = names.filter(([from, to]) => from !== to);
    if (renamed.length) this.#add({ kind: "people", renamed, joined: [] });
    if (isSaved) this.#kept.savedStep = this.#lastEdit;
    this.#store();
  }

  #store() {
    const kept = this.#kept;
    if (!kept.pages.includes(content.id)) {
      kept.pages.push(content.id);
      kept.phrases = [...Work.#phrases()].sort().slice(0, Work.#SAMPLE_SIZE);
    }
    kept.path = location.pathname;
    try {
      localStorage.setItem(this.#key, JSON.stringify(kept));
    } catch {
      this.isKept = false;
    }
    this.#tell();
  }

  #tell() {
    for (const listener of this.#listeners) listener();
  }
}

const work = new Work();
