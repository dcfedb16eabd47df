// What every part of the page uses. Users' words only ever become text nodes, never markup.

const content = JSON.parse(document.getElementById("content").textContent);
const EVERYONE = -1;
const GREY = "#aab3c0";

const $ = (selector) => document.querySelector(selector);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const percent = (share) => `${Math.round(100 * share)}%`;
const chanceText = (chance) => (chance >= 0.995 ? ">99%" : percent(chance));
const nameOf = (player) => (player === EVERYONE ? "Everyone" : content.players[player].name);
const colourOf = (player) => content.players[player]?.colour ?? GREY;
const addresseeOf = (line) => line.answers.find((answer) => !answer.pronoun)?.predicted;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS($("#overlay").namespaceURI, tag), attributes, children);

const nameWithDot = (player, name = nameOf(player)) =>
  html("span", { class: "name", style: `--colour: ${colourOf(player)}` }, name || "No name");

function clockText(time) {
  const whole = Math.floor(Math.abs(time));
  const two = (part) => String(Math.floor(part) % 60).padStart(2, "0");
  const minutes = whole < 3600 ? Math.floor(whole / 60) : `${Math.floor(whole / 3600)}:${two(whole / 60)}`;
  return `${time < 0 ? "−" : ""}${minutes}:${two(whole)}`;
}

/** A line's speaker and words, with each pronoun underlined in its player's colour. */
function saidNodes(line) {
  const pronouns = line.answers.filter((answer) => answer.pronoun);
  const words = line.pieces.map((piece, place) =>
    place % 2
      ? html("mark", { style: `--colour: ${colourOf(pronouns[(place - 1) / 2].predicted)}` }, piece)
      : piece,
  );
  return [nameWithDot(line.speaker, line.name), html("bdi", {}, ...words)];
}

const ruler = document.createElement("canvas").getContext("2d");

/** A name on a plate, sized to its text. Its caller moves `x` and `y`, its centre. */
function plate(text, size, [x, y]) {
  const letters = [...text];
  const shown = letters.length > 24 ? `${letters.slice(0, 23).join("")}…` : text;
  ruler.font = `600 ${size}px system-ui, sans-serif`;
  return { text: shown, size, x, y, width: ruler.measureText(shown).width + 1.3 * size, height: 1.75 * size };
}

function drawPlate({ text, size, x, y, width, height }, colour, attributes) {
  return svg(
    "g",
    { ...attributes, transform: `translate(${x} ${y})` },
    svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: height / 2, fill: colour }),
    svg("text", { "font-size": size, fill: "#111" }, text),
  );
}

/** Where the way from a plate's centre to `point` leaves the plate. */
function edgeOf({ x, y, width, height }, point, gap) {
  const [dx, dy] = [point[0] - x, point[1] - y];
  const share = Math.min((width / 2 + gap) / Math.abs(dx), (height / 2 + gap) / Math.abs(dy), 1);
  return [x + share * dx, y + share * dy];
}

/** A point beside the middle of the way between two plates, `bend` to the traveller's left. */
function beside(from, to, bend) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy) || 1;
  return [(from.x + to.x) / 2 + (bend * dy) / length, (from.y + to.y) / 2 - (bend * dx) / length];
}

/** The shaft and the head of a curved arrow from plate to plate, as SVG paths. */
function arrowPaths(from, to, through, width) {
  const [start, tip] = [edgeOf(from, through, 3), edgeOf(to, through, 5)];
  const angle = Math.atan2(tip[1] - through[1], tip[0] - through[0]);
  const reach = 6 + 2.2 * width;
  const back = (turn, distance) => [
    tip[0] - distance * Math.cos(angle + turn),
    tip[1] - distance * Math.sin(angle + turn),
  ];
  return {
    shaft: `M${start} Q${through} ${back(0, 0.8 * reach)}`,
    head: `M${tip} L${back(0.45, reach)} L${back(-0.45, reach)} Z`,
  };
}

function drawArrow({ shaft, head }, colour, width, { outline = 0, dashed = false } = {}) {
  const dashes = dashed ? `${width} ${2.2 * width}` : "none";
  const layer = (stroke, extra) => [
    svg("path", { d: shaft, stroke, "stroke-width": width + extra, "stroke-dasharray": dashes }),
    svg("path", { d: head, stroke, "stroke-width": extra, style: `fill: ${stroke}` }),
  ];
  return svg("g", {}, ...(outline ? layer("#171c25", outline) : []), ...layer(colour, 0));
}

/** The place of one of `count` people round an oval that fills a box. */
function seat(place, count, width, height, margin) {
  const angle = Math.PI + (2 * Math.PI * place) / count;
  const across = Math.min(width / 2 - 2 * margin, 1.2 * height);
  return [width / 2 + across * Math.cos(angle), height / 2 + (height / 2 - margin) * Math.sin(angle)];
}
