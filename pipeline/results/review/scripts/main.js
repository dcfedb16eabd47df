// Joins the parts.

const LINGER = 1.5; // seconds for which a line's arrows outlast it, if no other line starts
const ROUNDING = 0.002; // a video may land this far before the time that it was sent to
const MOST_ANSWERS_DRAWN = 4; // of one line; with more, only the chosen one is drawn

const media = $("video, audio");
const clock = new Clock(media, draw);
const stage = new Stage();
const transcript = new Transcript(onLineClick);
const panel = new QuestionPanel(decide);
const editor = new Editor(take);
const people = new PeopleDialog((line) => bringUp({ line, question: line.questions[0] }, { play: true }));
// The chosen line is shown alone until the person moves the clock. From then on the choice follows it.
let followsClock = false;
// The stops that were checked or skipped, which K goes back through.
let trail = [];

function goTo(stop, { play = false } = {}) {
  if (!stop) return;
  followsClock = false;
  choose(stop);
  const [start, end] = [stop.line.start + content.offset, stop.line.end + content.offset];
  clock.cue(start, play && (media || content.poses) ? end : start);
}

function choose(stop) {
  transcript.choose(stop);
  panel.show(stop);
  say("");
}

function bringUp(stop, options) {
  goTo(stop, options);
  transcript.reveal();
}

function onLineClick(stop, { shiftKey }) {
  const isAbove = transcript.chosen && talk.lines.indexOf(stop.line) < talk.lines.indexOf(transcript.chosen.line);
  if (shiftKey && isAbove && transcript.chosen.question.task === "reply") return decide(stop.line.id);
  if (editor.isOpen) editor.finish(false);
  const current = currentStop(stop);
  if (editor.isOpen || !current) return;
  if (clock.playing && followsClock && stop.question.task !== "speaker") seek(stop.line.start + content.offset);
  else goTo(current, { play: content.hasSound });
}

function bringUpNext(options = { play: true }) {
  const next = transcript.nextToCheck();
  if (transcript.chosen && next && next.question !== transcript.chosen.question) trail.push(transcript.chosen);
  if (next) bringUp(next, options);
  else say("Nothing is left to check here. To go through confident answers too, choose Answered.");
}

function bringUpLast() {
  while (trail.length) {
    const stop = currentStop(trail.pop());
    if (stop && stop.question !== transcript.chosen?.question) return bringUp(stop, { play: true });
  }
  say("Nothing was checked or skipped before this.");
}

/** Applies a step to a line, and shows the result. */
function take(line, step) {
  const outcome = work.take({ place: talk.placeOf(line), ...step });
  if (outcome.misfit) say(`Not done, because ${outcome.misfit}.`);
  else bringUp(currentStop(outcome));
  return outcome;
}

function label({ line, question }, who) {
  if (question.task === "reply") return take(line, { kind: "reply", to: who, target: lineWithId(who) && talk.placeOf(lineWithId(who)) });
  const span = question.task === "pcr" || isSentence(line, question) ? question.span : null;
  return take(line, { kind: "label", task: question.task, span, from: talk.stored(question.label), to: talk.stored(who) });
}

function decide(who) {
  const { line, question } = transcript.chosen;
  if (question.task === "speaker") {
    const isNew = who === NEW_PERSON;
    const isRepeat = question.isChecked && who === line.speaker;
    const changed = isRepeat ? line : take(line, { kind: "speaker", to: isNew ? newPersonsName() : nameOf(who), isNew }).line;
    // Someone who asked to change this speaker is working on this line, and stays on it.
    if (!isRepeat && !isDoubtful(question)) return bringUp({ line: changed, question: changed.questions[0] });
  } else if (!(question.isChecked && question.label === who) && label(transcript.chosen, who).misfit) return;
  // So is someone who asked for its reply link.
  if (question.task !== "reply" || question.isSampled || transcript.showsReplies) bringUpNext();
}

function clearLabel(stop) {
  if ((stop.question.label ?? null) !== null && !stop.question.isPartOfWord) label(stop, null);
}

function joinToNext({ line }) {
  const next = talk.lines[talk.lines.indexOf(line) + 1];
  if (next) take(line, { kind: "join", next: talk.placeOf(next) });
  else say("This is the last line.");
}

/** After an undo or a redo, shows its line and says what it was. */
function showStep(outcome, line, verb) {
  if (line) bringUp(currentStop({ line, question: outcome.question }));
  say(outcome ? `${verb}: ${stepText(outcome.step)}.` : `Nothing can be ${verb.toLowerCase()}.`);
}

function undo() {
  const outcome = work.undo();
  showStep(outcome, outcome?.before, "Undone");
}

function redo() {
  const outcome = work.redo();
  showStep(outcome, outcome?.line, "Redone");
}

function seek(time) {
  followsClock = !editor.isOpen;
  clock.seek(time);
}

function playOrPause() {
  followsClock ||= content.timed && !clock.playing && !editor.isOpen;
  if (content.timed) clock.toggle();
}

function linesAt(clockTime) {
  if (transcript.chosen && !followsClock) return [transcript.chosen.line];
  const time = clockTime - content.offset + ROUNDING;
  const begun = talk.lines.filter((line) => line.start <= time);
  const latest = begun.reduce((most, line) => Math.max(most, line.start), -Infinity);
  return begun.filter((line) => time < line.end + (line.start === latest ? LINGER : 0));
}

function draw() {
  const lines = linesAt(clock.time);
  if (followsClock && lines.length && lines.at(-1) !== transcript.chosen?.line) {
    choose({ line: lines.at(-1), question: lines.at(-1).questions[0] });
    // The list stays still under someone who is reading it.
    if (!$("#lines").matches(":hover")) transcript.reveal();
  }
  const shown = lines.flatMap((line) => {
    const answered = line.questions.filter((question) => line.speaker !== null && bestOf(question) !== null);
    const drawn = answered.filter((question) => answered.length <= MOST_ANSWERS_DRAWN || question === transcript.chosen?.question);
    return drawn.map((question) => ({ line, question }));
  });
  stage.draw(clock.time, lines.map((line) => line.speaker), shown);
  transcript.mark(lines);
  drawTimeline(clock.time);
  $("#caption").replaceChildren(...(lines.length ? [html("span", { class: "said" }, ...saidNodes(lines.at(-1)))] : []));
  // Replacing the text under a pressed mouse button would lose the click.
  const action = clock.playing ? "Pause" : "Play";
  if ($("#play").textContent !== action) $("#play").textContent = action;
}

const step = (by) => () => bringUp(transcript.neighbour(by), { play: content.hasSound });
const onChosen = (act) => () => transcript.chosen && act(transcript.chosen);
// These keys repeat while they are held down.
const MOVES = new Map([
  ["arrowleft", () => (content.timed ? seek(clock.time - 5) : step(-1)())],
  ["arrowright", () => (content.timed ? seek(clock.time + 5) : step(1)())],
  ["arrowup", step(-1)],
  ["arrowdown", step(1)],
  ["pageup", step(-10)],
  ["pagedown", step(10)],
  ["home", step(-Infinity)],
  ["end", step(Infinity)],
  ["j", () => bringUpNext()],
  ["k", bringUpLast],
]);
const ACTIONS = new Map([
  [" ", playOrPause],
  ["r", onChosen((stop) => bringUp(stop, { play: true }))],
  ["v", onChosen(({ line }) => bringUp({ line, question: line.voice }, { play: content.hasSound }))],
  ["l", onChosen(({ line }) => bringUp({ line, question: line.reply }))],
  ["escape", onChosen(({ line }) => choose({ line, question: line.questions[0] }))],
  ["w", onChosen((stop) => (bringUp(stop, { play: content.hasSound }), editor.open(stop.line)))],
  ["m", onChosen(joinToNext)],
  ["p", () => people.open(transcript.chosen?.line.speaker)],
  ["backspace", onChosen(clearLabel)],
  ["z", undo],
  ["shift+z", redo],
  ["s", save],
  ["y", confirmSaved],
]);
const WITH_CONTROL = { s: "s", z: "z", "shift+z": "shift+z", y: "shift+z" };

/** Keys that the control in focus needs. */
function belongsToControl({ key, target }) {
  if (target.matches("select")) return key.length > 1 || key === " ";
  if (target.matches("#threshold, #options")) return /^(Arrow|Page|Home|End)/.test(key);
  return target.matches("button, #skeletons, #find") && (key === " " || key === "Enter");
}

const isElsewhere = () => editor.isOpen || Boolean($("dialog[open]")) || document.body.dataset.shown !== "talk";
const focusLines = () => isElsewhere() || $("#lines").focus({ preventScroll: true });

function onKey(event) {
  const typed = event.shiftKey && /^z$/i.test(event.key) ? "shift+z" : event.key.toLowerCase();
  const key = event.ctrlKey || event.metaKey ? WITH_CONTROL[typed] : typed;
  if (!key || event.altKey || isElsewhere() || belongsToControl(event)) return;
  if (MOVES.has(key)) MOVES.get(key)();
  // A key that is held down must not label or undo what nobody has seen.
  else if (ACTIONS.has(key)) event.repeat || ACTIONS.get(key)();
  else if (event.repeat || !panel.press(event.key)) return;
  event.preventDefault();
  // Otherwise the next Enter would press the button that was last reached with Tab.
  focusLines();
}

/** After the mouse has worked a control, Space plays and Enter accepts again. */
function returnFocus(event) {
  const isByKey = event.type === "click" ? event.detail === 0 : !$("#speed").matches(":hover");
  if (!isByKey && !(event.type === "click" && event.target.closest("select"))) setTimeout(focusLines);
}

new Figure((pair) => transcript.showPair(pair));
setUpTimeline(seek);
setUpSaving();
if (media) setUpMedia(media);
work.onChange(() => {
  panel.show(transcript.chosen);
  draw();
});
for (const button of document.querySelectorAll("[data-key]")) {
  onSingleClick(button, ACTIONS.get(button.dataset.key) ?? MOVES.get(button.dataset.key));
}
for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("close", focusLines);
$("header").addEventListener("click", () => editor.isOpen && editor.finish(false), { capture: true });
$("[data-view=who]")?.addEventListener("click", () => clock.cue(clock.time));
$("#play").addEventListener("click", playOrPause);
$("#stage").addEventListener("pointerup", (event) => event.button === 0 && playOrPause());
$("#speed").addEventListener("change", (event) => clock.setSpeed(Number(event.target.value)));
$("#speed").addEventListener("change", returnFocus);
$("#skeletons").addEventListener("change", draw);
document.addEventListener("click", returnFocus);
// After Back, a browser may put old values in the controls, and sends no event for that.
addEventListener("pageshow", () =>
  setTimeout(() => {
    clock.setSpeed(Number($("#speed").value));
    $("#threshold").value = Math.round(100 * work.threshold);
    draw();
  }),
);
new ResizeObserver(draw).observe($("#stage"));
storageIsReady.then(() => {
  work.restore();
  trail = work.outcomes.filter(({ question }) => question);
  document.addEventListener("keydown", onKey);
  focusLines();
  if (work.outcomes.length || !$("[data-filter=sampled]").hidden) bringUp(transcript.nextToCheck());
});
