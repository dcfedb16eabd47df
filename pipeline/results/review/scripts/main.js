// Joins the parts.

const LINGER = 1.5; // seconds for which a line's arrows outlast it, if no other line starts
const ROUNDING = 0.002; // a video may land this far before the time that it was sent to
const ARROW_KEYS = { ArrowLeft: -5, ArrowRight: 5 };

const video = $("video");
const clock = new Clock(video, draw);
const stage = new Stage();
let chosen = null; // the line last clicked, which is shown alone until the clock moves
const transcript = new Transcript((line) => {
  chosen = line;
  clock.seek(line.start);
});

function linesAt(time) {
  if (chosen?.start === time) return [chosen];
  const begun = content.lines.filter((line) => line.start <= time + ROUNDING);
  const latest = begun.reduce((most, line) => Math.max(most, line.start), -Infinity);
  return begun.filter((line) => time + ROUNDING < line.end + (line.start === latest ? LINGER : 0));
}

function draw() {
  const lines = linesAt(clock.time);
  stage.draw(clock.time, lines, transcript.threshold);
  transcript.mark(lines);
  drawTimeline(clock.time);
  $("#caption").replaceChildren(...(lines.length ? [html("span", { class: "said" }, ...saidNodes(lines.at(-1)))] : []));
  // Replacing the text under a pressed mouse button would lose the click.
  const action = clock.playing ? "Pause" : "Play";
  if ($("#play").textContent !== action) $("#play").textContent = action;
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select, #threshold")) return;
  if (event.key in ARROW_KEYS) clock.seek(clock.time + ARROW_KEYS[event.key]);
  else if (event.key === " " && !event.target.matches("button, #skeletons, #find")) clock.toggle();
  else return;
  event.preventDefault();
}

function loadVideo() {
  video.addEventListener("error", () => ($("#lost").hidden = false));
  video.addEventListener("loadedmetadata", () => ($("#lost").hidden = video.videoWidth > 0));
  // Until the picture has caught up, the skeletons would stand on the wrong frame.
  for (const event of ["seeking", "seeked", "error"]) {
    video.addEventListener(event, () => $("#stage").classList.toggle("seeking", event === "seeking"));
  }
  $("#find").addEventListener("change", ({ target: { files } }) => {
    if (files.length) video.src = URL.createObjectURL(files[0]);
  });
  video.src = video.dataset.link;
}

new Figure((pair) => transcript.showPair(pair));
setUpTimeline((time) => clock.seek(time));
if (video) loadVideo();
$("#play").addEventListener("click", () => clock.toggle());
$("#stage").addEventListener("pointerup", (event) => event.button === 0 && clock.toggle());
$("#speed").addEventListener("change", (event) => clock.setSpeed(Number(event.target.value)));
$("#skeletons").addEventListener("change", draw);
$("#threshold").addEventListener("input", draw);
document.addEventListener("keydown", onKey);
new ResizeObserver(draw).observe($("#stage"));
draw();
