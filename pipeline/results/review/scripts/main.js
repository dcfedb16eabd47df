// Joins the parts.

const LINGER = 1.5; // seconds for which a line's arrows outlast it, if no other line starts
const ROUNDING = 0.002; // a video may land this far before the time that it was sent to
const MOST_ANSWERS_DRAWN = 4; // of one line; with more, only the chosen one is drawn

const video = $("video");
const clock = new Clock(video, draw);
const stage = new Stage();
const transcript = new Transcript((stop) => (clock.playing && followsClock ? seek(stop.line.start) : goTo(stop)));
const question = new Question(decide);
// The chosen line is shown alone until the person moves the clock. From then on the choice follows it.
let followsClock = false;

function goTo(stop, { play = false } = {}) {
  if (!stop) return;
  followsClock = false;
  choose(stop);
  const { start, end } = stop.line;
  clock.cue(start, play && (video || content.poses) ? end : start);
}

function choose(stop) {
  transcript.choose(stop);
  question.show(stop);
}

function bringUp(stop, options) {
  goTo(stop, options);
  transcript.reveal();
}

function bringUpNext(direction, options = { play: true }) {
  const next = transcript.nextToCheck(direction);
  if (next) bringUp(next, options);
  else question.show(transcript.chosen, "No other answer on show is left to check.");
}

function decide(who) {
  checks.decide(transcript.chosen.answer, who);
  bringUpNext(1);
}

function undo() {
  const answer = checks.undo();
  if (answer) bringUp(transcript.stops.find((stop) => stop.answer === answer));
}

function seek(time) {
  followsClock = true;
  clock.seek(time);
}

function playOrPause() {
  followsClock ||= content.timed && !clock.playing;
  if (content.timed) clock.toggle();
}

function linesAt(time) {
  if (transcript.chosen && !followsClock) return [transcript.chosen.line];
  const begun = content.lines.filter((line) => line.start <= time + ROUNDING);
  const latest = begun.reduce((most, line) => Math.max(most, line.start), -Infinity);
  return begun.filter((line) => time + ROUNDING < line.end + (line.start === latest ? LINGER : 0));
}

function draw() {
  const lines = linesAt(clock.time);
  if (followsClock && lines.length && lines.at(-1) !== transcript.chosen?.line) {
    choose(transcript.stops.find((stop) => stop.line === lines.at(-1)));
    // The list stays still under someone who is reading it.
    if (!$("#lines").matches(":hover")) transcript.reveal();
  }
  const shown = lines.flatMap((line) =>
    line.answers
      .filter((answer) => line.answers.length <= MOST_ANSWERS_DRAWN || answer === transcript.chosen?.answer)
      .map((answer) => ({ line, answer })),
  );
  stage.draw(clock.time, lines.map((line) => line.speaker), shown, transcript.threshold);
  transcript.mark(lines);
  drawTimeline(clock.time);
  $("#caption").replaceChildren(...(lines.length ? [html("span", { class: "said" }, ...saidNodes(lines.at(-1)))] : []));
  // Replacing the text under a pressed mouse button would lose the click.
  const action = clock.playing ? "Pause" : "Play";
  if ($("#play").textContent !== action) $("#play").textContent = action;
}

const step = (by) => () => bringUp(transcript.neighbour(by));
const KEYS = new Map([
  [" ", playOrPause],
  ["arrowleft", () => (content.timed ? seek(clock.time - 5) : step(-1)())],
  ["arrowright", () => (content.timed ? seek(clock.time + 5) : step(1)())],
  ["arrowup", step(-1)],
  ["arrowdown", step(1)],
  ["pageup", step(-10)],
  ["pagedown", step(10)],
  ["home", step(-Infinity)],
  ["end", step(Infinity)],
  ["j", () => bringUpNext(1)],
  ["k", () => bringUpNext(-1)],
  ["r", () => bringUp(transcript.chosen, { play: true })],
  ["backspace", () => transcript.chosen?.answer && checks.decide(transcript.chosen.answer, null)],
  ["z", undo],
  ["s", save],
]);

/** Keys that the control in focus needs. Only the Tab key leaves the focus on a control. */
function belongsToControl({ key, target }) {
  if (target.matches("select")) return key.length > 1 || key === " ";
  if (target.matches("#threshold, #options")) return /^(Arrow|Page|Home|End)/.test(key);
  return target.matches("button, #skeletons, #find") && (key === " " || key === "Enter");
}

function onKey(event) {
  const key = event.key.toLowerCase();
  const isShortcut = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "s" && key !== "z");
  if (isShortcut || $("#names").open || belongsToControl(event)) return;
  if (KEYS.has(key)) KEYS.get(key)();
  // A key that is held down must not label answers that nobody has seen.
  else if (event.repeat || !question.press(event.key)) return;
  event.preventDefault();
}

/** After the mouse has worked a control, Space plays and Enter accepts again. */
function returnFocus(event) {
  const isByKey = event.type === "click" ? event.detail === 0 : !$("#speed").matches(":hover");
  if (isByKey || $("#names").open || (event.type === "click" && event.target.closest("select"))) return;
  setTimeout(() => $("#names").open || $("#lines").focus({ preventScroll: true }));
}

new Figure((pair) => transcript.showPair(pair));
setUpTimeline(seek);
setUpSaving();
setUpRenaming();
if (video) setUpVideo(video);
checks.onChange(() => {
  question.show(transcript.chosen);
  draw();
});
$("#play").addEventListener("click", playOrPause);
$("#stage").addEventListener("pointerup", (event) => event.button === 0 && playOrPause());
$("#speed").addEventListener("change", (event) => clock.setSpeed(Number(event.target.value)));
$("#speed").addEventListener("change", returnFocus);
$("#skeletons").addEventListener("change", draw);
$("#threshold").addEventListener("input", draw);
document.addEventListener("click", returnFocus);
// After Back, a browser may put old values in the controls, and sends no event for that.
addEventListener("pageshow", () =>
  setTimeout(() => {
    clock.setSpeed(Number($("#speed").value));
    transcript.applyFilters();
    draw();
  }),
);
new ResizeObserver(draw).observe($("#stage"));
whenStorageIsReady(() => {
  checks.restore();
  document.addEventListener("keydown", onKey);
  $("#lines").focus({ preventScroll: true });
  if (transcript.stops.some(({ answer }) => answer && (answer.sampled || checks.decisionOn(answer) !== null))) bringUpNext(1, {});
});
