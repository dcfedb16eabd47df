// What every part of the page uses. Users' words only ever become text nodes, never markup.

const $ = (selector) => document.querySelector(selector);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const percent = (share) => `${Math.round(100 * share)}%`;
const chanceText = (chance) => (chance >= 0.995 ? ">99%" : percent(chance));
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A long name keeps its end, which is all that tells SPEAKER_01 from SPEAKER_02. */
function shortened(text, most) {
  const letters = [...text];
  const end = Math.floor(most / 3);
  return letters.length > most ? `${letters.slice(0, most - end - 1).join("")}…${letters.slice(-end).join("")}` : text;
}

function clockText(time) {
  const whole = Math.floor(Math.abs(time));
  const two = (part) => String(Math.floor(part) % 60).padStart(2, "0");
  const minutes = whole < 3600 ? Math.floor(whole / 60) : `${Math.floor(whole / 3600)}:${two(whole / 60)}`;
  return `${time < 0 ? "−" : ""}${minutes}:${two(whole)}`;
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS($("#overlay").namespaceURI, tag), attributes, children);

/** The second click of a double click is ignored, since by then another line is on show. */
function onSingleClick(node, act) {
  node.addEventListener("click", (event) => event.detail <= 1 && act());
  return node;
}

/** A spreadsheet would run some text as a formula. It gets an apostrophe, which whom reads back out. */
function csvCell(value) {
  const text = typeof value === "string" && /^'*\s*[=+\-@]/.test(value) ? `'${value}` : String(value ?? "");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Each row is an object, with a value for some of the columns in `header`. */
function csvText(header, rows) {
  const table = [header, ...rows.map((row) => header.map((column) => row[column]))];
  return table.map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
}

// If a page from disk uses localStorage while it loads, Chromium now and then gives it an empty store
// and silently drops what it writes. Any reply from the browser shows that this moment has passed.
// Until then the page takes no clicks.
document.body.inert = true;
const storageIsReady = Promise.allSettled([navigator.storage?.persisted()]).then(() => (document.body.inert = false));
