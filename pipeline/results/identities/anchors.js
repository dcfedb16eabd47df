// Clicks on a contact sheet become lines for anchors.csv. The browser keeps them over a reload.

const STORAGE_KEY = `whom anchors 1 ${location.pathname}`;
const $ = (selector) => document.querySelector(selector);
const csvCell = (text) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
const layoutOf = (section) => JSON.parse(section.querySelector(".sheet").dataset.sheet);
const sections = [...document.querySelectorAll("section:has(.sheet)")];

let anchors = []; // each {game, time, player, x, y}
let asked = null; // a click that has no name yet

function restoreAnchors() {
  try {
    anchors = JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? [];
  } catch {
    anchors = [];
  }
  show();
}

function setAnchors(changed) {
  [anchors, asked] = [changed, null];
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(anchors));
    show();
  } catch {
    show("This browser keeps nothing over a reload, so copy these lines into anchors.csv now.");
  }
}

/** The time and the frame's pixel under a click, or null between tiles. */
function pointAt(section, click) {
  const { times, columns, tile, pitch, zoom } = layoutOf(section);
  const scale = click.target.getAttribute("width") / click.target.clientWidth;
  const at = [click.offsetX * scale, click.offsetY * scale];
  const [column, row] = at.map((value, axis) => Math.floor(value / pitch[axis]));
  const inTile = at.map((value, axis) => value % pitch[axis]);
  const time = column < columns ? times[row * columns + column] : undefined;
  if (time === undefined || inTile.some((value, axis) => value >= tile[axis])) return null;
  const [x, y] = inTile.map((value) => Math.round(value / zoom));
  return { game: section.dataset.game, time: +time.toFixed(3), x, y };
}

/** Puts a button on the sheet, at a time and a pixel of the frame. */
function addButton(section, point, text, properties) {
  const { times, columns, pitch, zoom } = layoutOf(section);
  const place = times.findIndex((time) => +time.toFixed(3) === point.time);
  if (place < 0) return;
  const sheet = section.querySelector(".sheet");
  const button = Object.assign(document.createElement("button"), properties);
  button.style.left = `${(100 * ((place % columns) * pitch[0] + point.x * zoom)) / sheet.getAttribute("width")}%`;
  button.style.top = `${(100 * (Math.floor(place / columns) * pitch[1] + point.y * zoom)) / sheet.getAttribute("height")}%`;
  button.append(Object.assign(document.createElement("bdi"), { textContent: text }));
  sheet.after(button);
}

function drawMark(section, anchor) {
  const onclick = () => setAnchors(anchors.filter((each) => each !== anchor));
  addButton(section, anchor, anchor.player ?? "?", { className: "mark", title: "Take this back", onclick });
}

/** While someone has no body, each person without a name is offered. If only one has none, a click settles it. */
function drawOffers(section) {
  const [{ bodiless, unnamed }, { game }] = [layoutOf(section), section.dataset];
  const marked = [...anchors, asked].filter((anchor) => anchor?.game === game);
  const waiting = bodiless.filter((player) => !marked.some((anchor) => anchor.player === player));
  for (const [time, x, y] of waiting.length ? unnamed : []) {
    const point = { game, time: +time.toFixed(3), x, y };
    if (marked.some((anchor) => anchor.time === point.time && anchor.x === x && anchor.y === y)) continue;
    const onclick = () => (waiting.length === 1 ? setAnchors([...anchors, { ...point, player: waiting[0] }]) : ask(point));
    addButton(section, point, waiting.length === 1 ? `${waiting[0]}?` : "Who?", { className: "offer", onclick });
  }
}

function ask(point) {
  asked = point;
  show(point ? undefined : "That is between the pictures. Click on a person.");
}

function nameButton(player) {
  const button = Object.assign(document.createElement("button"), { className: "player", textContent: player.dataset.name });
  button.style.background = player.style.background;
  button.addEventListener("click", () => setAnchors([...anchors, { ...asked, player: player.dataset.name }]));
  return button;
}

function show(message) {
  for (const mark of document.querySelectorAll(".mark, .offer")) mark.remove();
  $("#choices").replaceChildren();
  for (const section of sections) {
    const isHere = (anchor) => anchor?.game === section.dataset.game;
    drawOffers(section);
    for (const anchor of [...anchors, asked].filter(isHere)) drawMark(section, anchor);
    if (!isHere(asked)) continue;
    for (const player of section.querySelectorAll(".roster .player")) $("#choices").append(nameButton(player), " ");
  }
  const rows = anchors.map(({ game, time, player, x, y }) => [csvCell(game), time, csvCell(player), x, y].join(","));
  $("textarea").value = ["game,time,player,x,y", ...rows, ""].join("\n");
  $("textarea").scrollTop = $("textarea").scrollHeight;
  $("#question").textContent =
    message ?? (asked ? `Who is at ${asked.x},${asked.y} at ${asked.time} s?` : "Copy these lines into anchors.csv.");
  $("#anchors").hidden = !(message || asked || anchors.length);
}

for (const section of sections) {
  const frames = section.querySelector(".frames");
  frames.addEventListener("error", () => {
    frames.hidden = true;
    section.querySelector(".no-frames").style.visibility = "visible";
  });
  frames.src = frames.dataset.link;
  section.querySelector(".sheet").addEventListener("click", (click) => ask(pointAt(section, click)));
}
$("#copy").addEventListener("click", () => {
  $("textarea").select();
  navigator.clipboard.writeText($("textarea").value).then(
    () => show("Copied. Paste the lines into anchors.csv."),
    () => ($("#question").textContent = "The browser refused. The lines are selected: press Ctrl+C."),
  );
});
$("#clear").addEventListener("click", () => {
  if (!anchors.length || confirm(`Forget ${anchors.length} anchor(s)? anchors.csv is not changed.`)) setAnchors([]);
});
whenStorageIsReady(() => {
  addEventListener("storage", restoreAnchors);
  restoreAnchors();
});
