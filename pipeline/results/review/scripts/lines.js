// A line with its questions, and what each edit makes of it. A line is never changed in place.
//
// A question has a task (sti or pcr), a span, a label, and the model's `odds`, `predicted` and
// `confidence` if it was asked. The sti spans cover the line: as a whole, or sentence by sentence.
// A person is their index in `talk.people`, or one of the codes below.
// A line's `reply` is one more question. Its label and `predicted` are an earlier line's id, or NO_LINE.

const NO_LINE = "0";
const [EVERYONE, UNKNOWN, NOBODY, ABSENT] = [-1, -2, -3, -4];

const addresseesOf = (line) => line.questions.filter(({ task }) => task === "sti");
const pronounsOf = (line) => line.questions.filter(({ task }) => task === "pcr");
const bestOf = (question) => (question.isChecked ? question.label : (question.predicted ?? question.label));
const isSentence = (line, question) => question.task === "sti" && addresseesOf(line).length > 1;

/** Adds the questions that the model was not asked, so that a person can label those too. */
function completeLine(line) {
  const addressees = addresseesOf(line).filter(({ span }) => span[0] < span[1] || !line.text);
  const pronouns = new Map(pronounSpans(line.text).map((span) => [span[0], { task: "pcr", span, label: null }]));
  for (const question of pronounsOf(line)) {
    // The authors' rules also label the him of himself, which the saved file has no way to name.
    pronouns.set(question.span[0], { ...question, isPartOfWord: !pronouns.has(question.span[0]) });
  }
  const whole = { task: "sti", label: null, ...addressees[0], span: [0, line.text.length] };
  const questions = [...(addressees.length > 1 ? addressees : [whole]), ...[...pronouns.values()].sort((a, b) => a.span[0] - b.span[0])];
  return { ...line, hash: Places.hash(line.text), questions };
}

/** The label stays. The model's answer goes, since it was about another speaker or other words. */
function outdated({ odds, predicted, confidence, isRight, ...question }) {
  return { ...question, isOutdated: Boolean(odds || question.isOutdated) };
}

const linkOf = ({ reply }) => reply.label ?? reply.predicted ?? NO_LINE;
const withoutGuess = ({ predicted, confidence, answered, ...reply }) => reply;

function withOutdated(line, isAffected = () => true) {
  const questions = line.questions.map((question) => (isAffected(question) ? outdated(question) : question));
  const addressees = addresseesOf({ questions });
  // Sentences are kept apart only for as long as an answer or a label tells them apart.
  const areAlike = addressees.every(({ odds, label }) => !odds && label === addressees[0].label);
  const reply = isAffected(line.reply) ? withoutGuess(line.reply) : line.reply;
  return completeLine({ ...line, reply, questions: areAlike ? [addressees[0], ...pronounsOf({ questions })] : questions });
}

/** The addressee question that holds `offset` becomes two. */
function cutQuestions(line, offset) {
  const questions = line.questions.flatMap((question) => {
    const [start, end] = question.span;
    if (question.task !== "sti" || offset <= start || offset >= end) return [question];
    return [[start, offset], [offset, end]].map((span) => ({ ...question, span: trimmedSpan(line.text, span) }));
  });
  return { ...line, questions };
}

const shifted = (question, by) => ({ ...question, span: question.span.map((offset) => offset + by) });

/** The line with other words, and the labelled questions whose words have gone. */
function retypedLine(line, text) {
  const carried = line.questions.map((question) => {
    const span = (question.task === "pcr" ? carriedPronoun : carriedSpan)(line.text, text, question.span);
    return { ...question, span: span?.[0] < span?.[1] ? span : null };
  });
  const lost = line.questions.filter(({ label }, at) => label !== null && !carried[at].span);
  return [withOutdated({ ...line, text, questions: carried.filter(({ span }) => span) }), lost];
}

/** Two lines, which share the time in proportion to their letters. */
function splitLine(line, offset, newId) {
  const { text, start, end, statedEnd } = line;
  const middle = content.timed ? Number((start + ((end - start) * offset) / text.length).toFixed(2)) : start;
  const part = (span, times) => {
    const [from, to] = trimmedSpan(text, span);
    const inside = cutQuestions(line, offset).questions.filter((each) => each.span[0] >= from && each.span[1] <= to);
    return withOutdated({ ...line, ...times, text: text.slice(from, to), questions: inside.map((each) => shifted(each, -from)) });
  };
  return [
    part([0, offset], { end: middle, statedEnd: statedEnd === null ? null : middle }),
    part([offset, text.length], { id: newId, reply: { task: "reply", label: null }, start: clamp(middle, start, end) }),
  ];
}

/** The first line's speaker says both. Addressee labels that differ stay, each with its own words. */
function joinedLines(first, second) {
  const text = tidy(`${first.text} ${second.text}`);
  let questions = [...first.questions, ...second.questions.map((each) => shifted(each, text.length - second.text.length))];
  const labelled = addresseesOf({ questions }).filter(({ label }) => label !== null);
  if (new Set(labelled.map(({ label }) => label)).size === 1) questions = [labelled[0], ...pronounsOf({ questions })];
  const end = Math.max(first.end, second.end);
  const isSecondsLink = [null, NO_LINE].includes(first.reply.label) && ![null, first.id].includes(second.reply.label);
  const reply = isSecondsLink ? second.reply : first.reply;
  return withOutdated({ ...first, text, reply, end, statedEnd: second.statedEnd === null ? null : end, questions });
}

/** The question with every mention of one person turned into another. */
function withPersonReplaced(question, from, to) {
  const replaced = (who) => (who === from ? to : who);
  if (!question.odds) return { ...question, label: replaced(question.label) };
  const sums = new Map();
  for (const [who, chance] of question.odds) sums.set(replaced(who), (sums.get(replaced(who)) ?? 0) + chance);
  const [predicted, confidence] = [...sums].reduce((best, each) => (each[1] > best[1] ? each : best));
  return { ...question, label: replaced(question.label), odds: [...sums], predicted, confidence };
}
