// The conversation as it has been corrected, and the steps that correct it.
//
// A step names people by name and lines by place (see places.js), so that it can be applied to
// another version of the transcript. Its `from` is what the person saw, and its `to` what they chose.

const content = JSON.parse($("#content").textContent);

class Misfit extends Error {}

class Talk {
  lines = content.lines.map((line, at) => completeLine({ ...line, id: String(at + 1), number: at + 1 }));
  people = content.players; // someone who was joined to another stays here with `isGone`
  #places = new Places(this.lines, (name) => this.#personNamed(name));
  #outcome;

  /** The indexes of the people who have not been joined to another. */
  get present() {
    return [...this.people.keys()].filter((person) => !this.people[person].isGone);
  }

  placeOf(line) {
    return this.#places.describe(this.lines.indexOf(line), speakerOf(line));
  }

  /** A label or a speaker as a step stores it. */
  stored(who) {
    return who !== null && who >= 0 ? this.people[who].name : who;
  }

  /**
   * Returns `revert`, the `line` and `question` that were changed, and `misfit`, which says why
   * nothing was. `lost` describes the labels that the step left without a meaning.
   */
  apply(step) {
    const [people, splices] = [this.people, []];
    const revert = () => {
      for (const splice of splices.toReversed()) this.#splice(...splice);
      this.people = people;
    };
    this.#outcome = { splices, revert, lost: [] };
    try {
      this.#edits[step.kind](step, step.place && this.#find(step.place));
    } catch (error) {
      if (!(error instanceof Misfit)) throw error;
      revert();
      return { misfit: error.message, lost: [], revert() {} };
    }
    return this.#outcome;
  }

  #edits = {
    label: (step, at) => {
      const label = this.#person(step.to);
      const [line, chosen] = Talk.#questionsAt(this.lines[at], step);
      if (step.task === "sti" && label !== null && label === line.speaker) throw new Misfit(`${nameOf(label)} is its speaker`);
      const known = [null, label, this.#personNamed(step.from)];
      const other = chosen.find((question) => !known.includes(question.label));
      if (other) throw new Misfit(`the transcript now labels it ${nameOf(other.label)}`);
      const labelled = (question) => ({ ...question, label, isChecked: label !== null, isRight: undefined });
      this.#outcome.question = chosen[0];
      this.#change(at, 1, { ...line, questions: line.questions.map((each) => (chosen.includes(each) ? labelled(each) : each)) });
    },
    reply: (step, at) => {
      const target = step.target && this.#find(step.target);
      if (target >= at && step.target) throw new Misfit("the line that it answers no longer comes before it");
      const label = step.target ? this.lines[target].id : step.to;
      this.#outcome.question = { ...this.lines[at].reply, label, isChecked: label !== null };
      this.#change(at, 1, { ...this.lines[at], reply: this.#outcome.question });
    },
    speaker: (step, at) => {
      if (step.isNew && this.#personNamed(step.to) === undefined) this.people = [...this.people, { name: step.to, also: [] }];
      const [line, speaker, from] = [this.lines[at], this.#person(step.to), this.#personNamed(step.place.speaker)];
      if (from !== undefined && ![null, from, speaker].includes(line.speaker)) {
        throw new Misfit(`the transcript now gives it to ${speakerOf(line)}`);
      }
      const checked = { ...line, speaker, voice: { task: "speaker", confidence: 1, isChecked: true } };
      this.#outcome.question = checked.voice;
      this.#change(at, 1, speaker === line.speaker ? checked : withOutdated(checked));
      if (speaker !== line.speaker) this.#outdateAround(at, 1);
    },
    words: (step, at) => {
      const [line, text] = [this.lines[at], mergedWords(step.place.text, step.to, this.lines[at].text)];
      if (!text) throw new Misfit(`the transcript now has “${line.text}”`);
      const [retyped, lost] = text === line.text ? [line, []] : retypedLine(line, text);
      for (const question of lost) this.#lose(line, question, "those words have gone");
      this.#change(at, 1, retyped);
    },
    split: (step, at) => {
      const line = this.lines[at];
      const offset = carriedOffset(step.place.text, line.text, step.offset);
      if (!line.text.slice(0, offset).trim() || !line.text.slice(offset).trim()) throw new Misfit("one part would have no words");
      const parts = splitLine(line, offset, `${line.number}-${step.id}`);
      this.#relink(line, parts[1].id);
      this.#change(at, 1, ...parts);
      this.#outcome.line = this.lines[at + 1];
    },
    join: (step, at) => {
      if (this.#find(step.next) !== at + 1) throw new Misfit("the two lines are no longer neighbours");
      const [first, second] = this.lines.slice(at, at + 2);
      this.#relink(second, first.id);
      this.#change(at, 2, joinedLines(first, second));
      if (first.speaker !== second.speaker) this.#outdateAround(at, 1);
    },
    remove: (step, at) => {
      if (this.lines.length === 1) throw new Misfit("it is the only line");
      this.#relink(this.lines[at], null);
      this.#outdateAround(at, 1);
      this.#change(at, 1);
    },
    people: ({ renamed, joined }) => {
      const names = new Map(renamed.map(([from, to]) => [this.#personNamed(from) ?? this.#person(to), to]));
      for (const pair of joined) this.#joinPeople(...pair.map((name) => this.#person(name)));
      this.people = this.people.map((each, person) =>
        names.has(person) ? { name: names.get(person), also: [each.name, ...each.also] } : each,
      );
      const keys = this.present.map((person) => nameOf(person).toLowerCase());
      if (new Set(keys).size < keys.length) throw new Misfit("two people would have the same name");
    },
  };

  /** The questions that a label is about. Another model may have cut the line into other sentences. */
  static #questionsAt(line, { task, span, place }) {
    if (task === "pcr") {
      const start = carriedPronoun(place.text, line.text, span)?.[0];
      const found = pronounsOf(line).filter((question) => question.span[0] === start);
      if (!found.length) throw new Misfit("that pronoun has gone");
      return [line, found];
    }
    if (!span) return [line, addresseesOf(line)];
    const [start, end] = carriedSpan(place.text, line.text, span);
    if (start >= end) throw new Misfit("that sentence has gone");
    const cut = cutQuestions(cutQuestions(line, start), end);
    return [cut, addresseesOf(cut).filter((question) => question.span[0] >= start && question.span[1] <= end)];
  }

  #joinPeople(from, to) {
    if (from === to) return;
    for (const [at, line] of this.lines.entries()) {
      const questions = line.questions.map((question) => withPersonReplaced(question, from, to));
      // The model thought that these two could be talking to each other.
      const isTheirs = line.speaker === from || line.speaker === to;
      const theirs = () => withOutdated({ ...line, speaker: to, questions }, ({ task }) => task === "sti");
      this.#replace(at, 1, isTheirs ? theirs() : { ...line, questions });
    }
    const also = [...this.people[to].also, this.people[from].name, ...this.people[from].also];
    this.people = this.people.with(from, { ...this.people[from], isGone: true }).with(to, { ...this.people[to], also });
  }

  /** The links to a line move to the line with the id `to`. With null, they go. */
  #relink(target, to) {
    for (const [at, line] of this.lines.entries()) {
      let { reply } = line;
      if (reply.predicted === target.id) reply = to ? { ...reply, predicted: to } : withoutGuess(reply);
      if (reply.label === target.id) reply = { ...reply, label: to, isChecked: to !== null };
      if (line.reply.label === target.id && !to) {
        const step = { kind: "reply", place: this.placeOf(line), target: { text: target.text } };
        this.#outcome.lost.push({ step, why: "that line was removed" });
      }
      if (reply !== line.reply) this.#replace(at, 1, { ...line, reply });
    }
  }

  /** Who is being talked to follows mostly from who speaks just before and just after. */
  #outdateAround(at, count) {
    for (const other of [at - 1, at + count].filter((each) => this.lines[each])) {
      this.#replace(other, 1, withOutdated(this.lines[other], ({ task, label }) => task === "sti" && label === null));
    }
  }

  #change(at, count, ...lines) {
    this.#outcome.before = this.lines[at];
    this.#replace(at, count, ...lines);
    this.#outcome.line = this.lines[at] ?? this.lines.at(-1);
  }

  /** Nobody is left talking to themselves. */
  #replace(at, count, ...lines) {
    const checked = lines.map((line) => {
      const own = addresseesOf(line).filter(({ label }) => label !== null && label === line.speaker);
      for (const question of own) this.#lose(line, question, `${speakerOf(line)} is now its speaker`);
      const cleared = (question) => (own.includes(question) ? { ...question, label: null, isChecked: false } : question);
      return own.length ? { ...line, questions: line.questions.map(cleared) } : line;
    });
    this.#outcome.splices.push([at, lines.length, this.#splice(at, count, checked)]);
  }

  #splice(at, count, lines) {
    if (count !== lines.length || lines.some((line, more) => line.hash !== this.lines[at + more].hash)) this.#places.forget();
    return this.lines.splice(at, count, ...lines);
  }

  #lose(line, { task, span, label }, why) {
    const place = { text: line.text, speaker: speakerOf(line), start: content.timed ? line.start : null };
    this.#outcome.lost.push({ step: { kind: "label", place, task, span: task === "pcr" ? span : null, to: this.stored(label) }, why });
  }

  #find(place) {
    const at = this.#places.find(place);
    if (at === undefined) throw new Misfit("its line has gone, or cannot be told from another");
    return at;
  }

  /** By their name, or else by an alias or an earlier name. Codes and null pass through. */
  #personNamed(name) {
    if (typeof name !== "string") return name;
    const named = (test) => this.present.find((person) => test(this.people[person]));
    return named((each) => each.name === name) ?? named((each) => each.also.includes(name));
  }

  #person(name) {
    const person = this.#personNamed(name);
    if (person === undefined) throw new Misfit(`nobody is now called ${name}`);
    return person;
  }
}

const talk = new Talk();
const nameOf = (who) => (who < 0 ? content.others[who] : talk.people[who].name);
const lineWithId = (id) => talk.lines.find((line) => line.id === id);
const speakerOf = (line) => (line.speaker === null ? line.name : nameOf(line.speaker));

/** A step in words. */
function stepText({ kind, place, task, span, to, target, offset, renamed, joined }) {
  const name = typeof to === "number" ? nameOf(to) : to;
  const words = span ? `“${shortened(place.text.slice(...span), 40)}” ` : "";
  return {
    label: () => (to === null ? `${words}label cleared` : `${words}${task === "pcr" ? "is" : "said to"} ${name}`),
    reply: () => (target ? `a reply to “${shortened(target.text, 40)}”` : to === null ? "reply link cleared" : "a reply to no line"),
    speaker: () => `spoken by ${name}`,
    words: () => `retyped as “${to}”`,
    split: () => `split before “${shortened(place.text.slice(offset).trim(), 40)}”`,
    join: () => "joined to the next line",
    remove: () => "line removed",
    people: () => [...renamed, ...joined].map(([one, other]) => `${one} is ${other}`).join(", "),
    dismiss: () => "a correction was dismissed",
  }[kind]();
}
