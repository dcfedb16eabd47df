// What every part of the page uses. Users' words only ever become text nodes, never markup.

const content = JSON.parse(document.getElementById("content").textContent);
const [EVERYONE, UNKNOWN, NOBODY, ABSENT] = [-1, -2, -3, -4];
const GREY = "#aab3c0";

const $ = (selector) => document.querySelector(selector);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const percent = (share) => `${Math.round(100 * share)}%`;
const chanceText = (chance) => (chance >= 0.995 ? ">99%" : percent(chance));
const nameOf = (player) => (player < 0 ? content.others[player] : checks.nameOf(player));
const speakerOf = (line) => (line.speaker === null ? line.name : nameOf(line.speaker));
const colourOf = (player) => content.players[player]?.colour ?? GREY;
/** Each player's key: 3 for SPEAKER_03, or else their place. All are as long, so that none starts another. */
const NUMBERS = (() => {
  const own = content.players.map(({ name }) => Number(/(?<!\d)\d{1,2}$/.exec(name)?.[0]));
  const areOwn = !own.includes(NaN) && new Set(own).size === own.length;
  const numbers = own.map((number, player) => (areOwn ? number : player + 1));
  return numbers.map((number) => String(number).padStart(String(Math.max(...numbers)).length, "0"));
})();
const numberOf = (player) => NUMBERS[player];

/** A long name keeps its end, which is all that tells SPEAKER_01 from SPEAKER_02. */
function shortened(text, most) {
  const letters = [...text];
  const end = Math.floor(most / 3);
  return letters.length > most ? `${letters.slice(0, most - end - 1).join("")}…${letters.slice(-end).join("")}` : text;
}

/** True or false; null with no label in the transcript, or one that the model cannot give. */
const isRight = ({ label, odds, predicted }) => (odds.some(([who]) => who === label) ? label === predicted : null);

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
      ? html("mark", { style: `--colour: ${colourOf(checks.bestOf(pronouns[(place - 1) / 2]))}` }, piece)
      : piece,
  );
  return [nameWithDot(line.speaker, speakerOf(line)), html("bdi", {}, ...words)];
}
