// Comparing two wordings of a line. A span is [start, end], as offsets in its text.

const MOST_WORD_PAIRS = 250_000; // longer changes count as wholly different, to bound the time

/** Text as whom reads it: composed accents, single spaces and no invisible characters. */
const tidy = (text) =>
  text.replace(/[\0-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g, "")
    .replace(/\s+/g, " ").trim().normalize();

/** Each word with its offset, and a key that ignores case and punctuation. */
const wordsOf = (text) =>
  [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => ({ word, index, key: word.toLowerCase().replace(/\p{P}/gu, "") }));

/** The 32-bit FNV-1a hash, which stands for a text in the browser's storage. */
function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** The same spans as `pronoun_spans` finds in Python. */
const pronounSpans = (text) =>
  [...text.matchAll(/[\p{L}\p{N}_]+/gu)]
    .filter(([word]) => /^(he|she|him|her|his)$/i.test(word))
    .map(({ 0: word, index }) => [index, index + word.length]);

function trimmedSpan(text, [start, end]) {
  const part = text.slice(start, end);
  return [end - part.trimStart().length, start + part.trimEnd().length];
}

/** How many items two lists share at their start, and how many more at their end. */
function sharedEnds(one, other) {
  const most = Math.min(one.length, other.length);
  let [head, tail] = [0, 0];
  while (head < most && one[head] === other[head]) head++;
  while (head + tail < most && one.at(-1 - tail) === other.at(-1 - tail)) tail++;
  return [head, tail];
}

/** The longest common subsequence of words: for each earlier word, the later one, or undefined. */
function matchedWords(earlier, later) {
  const [old, now] = [earlier, later].map((words) => words.map(({ key }) => key));
  const [head, tail] = sharedEnds(old, now);
  const matches = old.map((_, at) => (at < head ? later[at] : at < old.length - tail ? undefined : later.at(at - old.length)));
  const [rows, columns] = [old.length - head - tail, now.length - head - tail];
  if (rows * columns > MOST_WORD_PAIRS) return matches;
  const isSame = (row, column) => old[head + row - 1] === now[head + column - 1];
  const lengths = Array.from({ length: rows + 1 }, () => new Uint16Array(columns + 1));
  for (let row = 1; row <= rows; row++) {
    for (let column = 1; column <= columns; column++) {
      const without = Math.max(lengths[row - 1][column], lengths[row][column - 1]);
      lengths[row][column] = isSame(row, column) ? lengths[row - 1][column - 1] + 1 : without;
    }
  }
  for (let [row, column] = [rows, columns]; row && column; ) {
    if (isSame(row, column)) matches[head + --row] = later[head + --column];
    else if (lengths[row - 1][column] >= lengths[row][column - 1]) row--;
    else column--;
  }
  return matches;
}

/** Whether two texts differ by one word, or by at most half of their words. */
function areSimilar(one, other) {
  const [earlier, later] = [wordsOf(one), wordsOf(other)];
  const longest = Math.max(earlier.length, later.length);
  return longest - matchedWords(earlier, later).filter(Boolean).length <= Math.max(1, longest / 2);
}

/** Where an offset between two words of the earlier text lies in the later one. */
function carriedOffset(earlier, later, offset) {
  if (earlier === later || offset === 0) return offset;
  const words = wordsOf(earlier);
  const next = words.findIndex(({ index }) => index >= offset);
  if (next < 0) return later.length;
  const matches = matchedWords(words, wordsOf(later));
  const before = matches.slice(0, next).findLast(Boolean);
  return matches[next]?.index ?? (before ? before.index + before.word.length : 0);
}

const carriedSpan = (earlier, later, span) => trimmedSpan(later, span.map((offset) => carriedOffset(earlier, later, offset)));

/** A pronoun's span in the later text, or undefined if that word has gone. */
function carriedPronoun(earlier, later, span) {
  if (earlier === later) return span;
  const words = wordsOf(earlier);
  const at = words.findLastIndex(({ index }) => index <= span[0]);
  const match = matchedWords(words, wordsOf(later))[at];
  const within = (text, { index, word }) => pronounSpans(text).filter(([start]) => start >= index && start < index + word.length);
  return match && within(later, match)[within(earlier, words[at]).findIndex(([start]) => start === span[0])];
}

/** `theirs` with the change that turned `base` into `mine`. Null if both changed the same words. */
function mergedWords(base, mine, theirs) {
  if (theirs === base || theirs === mine) return mine;
  const [old, typed] = [base, mine].map(wordsOf);
  const [head, tail] = sharedEnds(...[old, typed].map((words) => words.map(({ word }) => word)));
  const changed = (text, words) => [head, words.length - tail].map((at) => words[at]?.index ?? text.length);
  const [start, end] = changed(base, old).map((offset) => carriedOffset(base, theirs, offset));
  const [removed, added] = [base.slice(...changed(base, old)).trim(), mine.slice(...changed(mine, typed)).trim()];
  const found = theirs.slice(start, end).trim();
  const isAlreadyAdded = !removed && ` ${theirs.slice(0, start).trim()}`.endsWith(` ${added}`);
  if (found === added || isAlreadyAdded) return theirs;
  return found === removed ? tidy(`${theirs.slice(0, start)} ${added} ${theirs.slice(end)}`) : null;
}
