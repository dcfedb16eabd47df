// Finding a line again after the transcript has changed.
//
// A place describes a line by its words, speaker and time, and by landmarks: the nearest lines whose
// words occur only once. Each search below lists the lines that fit one part of that description, and
// the place records how many there were, and which of them it was. A search is trusted only while it
// finds as many, so that the correction of a removed "Yeah." never moves to the next "Yeah.".

const LANDMARKS_A_SIDE = 3;
const EDGE = ""; // the landmark that stands for the start or the end of the transcript
const SECONDS_APART = 1; // by which another transcription of the same sound may move a line
const WORDS_THAT_IDENTIFY = 4; // a line this long is recognised even when its landmarks have gone

const pick = (found, [rank, count]) => (found.length === count ? found[rank] : undefined);

class Places {
  #lines;
  #personNamed;
  #byHash = null;

  /** `lines` changes in place. Call `forget` when words or the order of lines have changed. */
  constructor(lines, personNamed) {
    [this.#lines, this.#personNamed] = [lines, personNamed];
  }

  forget() {
    this.#byHash = null;
  }

  /** `speaker` is the name of the line's speaker. */
  describe(at, speaker) {
    const { text, start } = this.#lines[at];
    const place = { text, speaker, start: content.timed ? start : null };
    const tests = this.#tests(place);
    const rank = (found) => [found.indexOf(at), found.length];
    const landmarks = (direction) => {
      const [found, between] = [[], [0, 0]];
      for (let other = at + direction; found.length < LANDMARKS_A_SIDE; other += direction) {
        const hash = this.#lines[other]?.hash ?? EDGE;
        if (hash === EDGE) return [...found, [EDGE, ...between]];
        if (this.#withHash(hash).length === 1) found.push([hash, ...between]);
        tests.forEach((test, which) => (between[which] += test(other)));
      }
      return found;
    };
    const ranks = [this.#sameAtItsTime(place), this.#similarNearItsTime(place), this.#withHash(this.#lines[at].hash)].map(rank);
    return { ...place, before: landmarks(-1), after: landmarks(1), ranks };
  }

  /** The line's index, or undefined where it has gone or cannot be told from another. */
  find(place) {
    const [atTime, nearTime, anywhere] = place.ranks;
    const [before, after] = [place.before, place.after].map((landmarks) =>
      landmarks.find(([hash]) => hash === EDGE || this.#withHash(hash).length === 1),
    );
    const isAdrift = !before || !after;
    const standsAlone = isAdrift && anywhere[1] === 1 && wordsOf(place.text).length >= WORDS_THAT_IDENTIFY;
    return (
      pick(this.#sameAtItsTime(place), atTime) ??
      (isAdrift ? undefined : this.#between(before, after, place)) ??
      pick(this.#similarNearItsTime(place), nearTime) ??
      (standsAlone ? pick(this.#withHash(Places.hash(place.text)), anywhere) : undefined)
    );
  }

  static hash(text) {
    return hashOf(wordsOf(text).map(({ key }) => key).join(" "));
  }

  #withHash(hash) {
    this.#byHash ??= Map.groupBy(this.#lines.keys(), (at) => this.#lines[at].hash);
    return this.#byHash.get(hash) ?? [];
  }

  /** Two tests of a line's index: for the same words, and for similar words by the same speaker. */
  #tests({ text, speaker }) {
    const [lines, hash, person] = [this.#lines, Places.hash(text), this.#personNamed(speaker) ?? null];
    const isSame = (at) => lines[at].hash === hash;
    return [isSame, (at) => lines[at].speaker === person && (isSame(at) || areSimilar(text, lines[at].text))];
  }

  #sameAtItsTime({ text, start }) {
    return this.#withHash(Places.hash(text)).filter((at) => content.timed && this.#lines[at].start === start);
  }

  #similarNearItsTime(place) {
    if (!content.timed || place.start === null) return [];
    const isSimilar = this.#tests(place)[1];
    return [...this.#lines.keys()].filter((at) => Math.abs(this.#lines[at].start - place.start) <= SECONDS_APART && isSimilar(at));
  }

  #between(before, after, place) {
    const [first, end] = [(this.#withHash(before[0])[0] ?? -1) + 1, this.#withHash(after[0])[0] ?? this.#lines.length];
    const between = Array.from({ length: end - first }, (_, at) => first + at);
    const [same, similar] = this.#tests(place).map((test, which) => {
      const [earlier, later] = [before[1 + which], after[1 + which]];
      return pick(between.filter(test), [earlier, earlier + 1 + later]);
    });
    // One of several equal lines may have been reworded and another added, which keeps their number.
    const hadEquals = before[1] + after[1] > 0;
    return hadEquals ? similar : (same ?? similar);
  }
}
