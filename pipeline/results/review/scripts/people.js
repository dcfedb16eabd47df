// How people are shown, and the dialog in which a voice is heard, named or joined to another.

const GREY = "#aab3c0";
const colourOf = (who) => (who !== null && who >= 0 ? content.colours[who % content.colours.length] : GREY);

const nameWithDot = (who, name = nameOf(who)) =>
  html("span", { class: "name", style: `--colour: ${colourOf(who)}` }, name || "No name");

/** Each player's key: 3 for SPEAKER_03, or else their place on the roster. */
const NUMBERS = (() => {
  const own = content.players.map(({ name }) => Number(/(?<!\d)\d{1,2}$/.exec(name)?.[0]));
  const areOwn = !own.includes(NaN) && new Set(own).size === own.length;
  return own.map((number, player) => (areOwn ? number : player + 1));
})();

/** People who were added on the page count on from there. All keys are as long, so that none starts another. */
function numberOf(person) {
  const plain = (each) => NUMBERS[each] ?? Math.max(...NUMBERS) + 1 + each - NUMBERS.length;
  return String(plain(person)).padStart(String(Math.max(...NUMBERS, plain(talk.people.length - 1))).length, "0");
}

function newPersonsName() {
  const taken = new Set(talk.people.flatMap(({ name, also }) => [name, ...also]).map((name) => name.toLowerCase()));
  let number = Number(numberOf(talk.people.length));
  while (taken.has(`speaker ${number}`)) number++;
  return `Speaker ${number}`;
}

// Whom would read these as a label, as an empty cell, or as a voice that is no one person's.
const RESERVED_NAME = new RegExp(
  "^(every(one|body)|all|both|group|unclear|nobody|no[ -]one|absent|ok|#?n/a|null|none|to[: ].*|[?–—-]|\\\\n" +
    "|(unknown|unidentified|unnamed|anonymous|multiple|several)( speakers?)?|speaker|participant|unk|cross ?talk)$",
  "i",
);
const isReserved = (name) => RESERVED_NAME.test(name) || (/^nan?$/i.test(name) && !["NA", "Na", "Nan"].includes(name));

/** `rows` holds each person who stays, with the name that was typed for them. */
function faultOfNames(rows) {
  const outsiders = talk.lines.filter((line) => line.speaker === null).map((line) => line.name);
  const keys = [...rows.map(({ name }) => name), ...new Set(outsiders)].map((name) => name.toLowerCase());
  if (rows.length < 2) return "At least two people must be left.";
  for (const [at, { person, name }] of rows.entries()) {
    if (!name) return `${nameOf(person)} needs a name.`;
    if (keys.lastIndexOf(keys[at]) !== at) return `Two people would be called ${name}. Tell them apart, or join them.`;
    if (name === nameOf(person)) continue;
    if (isReserved(name)) return `“${name}” would be read as a label, or as no one. Choose another name.`;
    if (/[|[\]]/.test(name)) return "A name cannot hold | or square brackets.";
  }
  return "";
}

class PeopleDialog {
  #onHear;
  #rows = [];

  /** `onHear` plays a line. */
  constructor(onHear) {
    this.#onHear = onHear;
    $("#rename").addEventListener("click", () => this.open());
    $("#names form").addEventListener("submit", (event) => {
      if (event.submitter.value === "cancel") return;
      $("#names [role=alert]").textContent = this.#submit();
      if ($("#names [role=alert]").textContent) event.preventDefault();
    });
  }

  open(first) {
    this.#rows = talk.present.map((person) => this.#row(person));
    $("#names div").replaceChildren(...this.#rows.flatMap(({ nodes }) => nodes));
    $("#names [role=alert]").textContent = "";
    $("#names").showModal();
    (this.#rows.find(({ person }) => person === first) ?? this.#rows[0]).field.select();
  }

  #row(person) {
    const name = nameOf(person);
    const field = html("input", { value: name, maxlength: content.longestName, autocomplete: "off", "aria-label": `Name of ${name}` });
    const others = talk.present.filter((other) => other !== person);
    const options = others.map((other) => html("option", { value: other }, `same as ${shortened(nameOf(other), 24)}`));
    const same = html("select", { "aria-label": `Join ${name} to another` }, html("option", { value: "" }, "a separate person"), ...options);
    same.addEventListener("change", () => (field.disabled = same.value !== ""));
    // A voice is easiest to recognise in its long lines. Each click brings the next.
    const lines = talk.lines.filter(({ speaker }) => speaker === person).sort((one, other) => other.text.length - one.text.length);
    const quote = html("q", {}, lines[0]?.text ?? "");
    const hear = html("button", { type: "button", class: "hear" }, content.hasSound ? "Listen" : "Read");
    let heard = content.hasSound ? 0 : 1;
    hear.disabled = !lines.length;
    hear.addEventListener("click", () => {
      const line = lines[heard++ % lines.length];
      quote.textContent = line.text;
      this.#onHear(line);
    });
    return { person, field, same, nodes: [nameWithDot(person, shortened(name, 20)), hear, field, same, quote] };
  }

  /** Returns what is wrong, if anything. */
  #submit() {
    const rows = this.#rows.map(({ person, field, same }) => ({ person, name: tidy(field.value), to: same.value ? Number(same.value) : null }));
    const staying = rows.filter(({ to }) => to === null);
    const leaving = rows.filter(({ to }) => to !== null);
    const stranded = leaving.find(({ to }) => !staying.some(({ person }) => person === to));
    const fault = stranded ? `Join ${nameOf(stranded.person)} to someone who is not joined to another.` : faultOfNames(staying);
    const renamed = staying.filter(({ person, name }) => name !== nameOf(person)).map(({ person, name }) => [nameOf(person), name]);
    const joined = leaving.map(({ person, to }) => [nameOf(person), nameOf(to)]);
    if (!fault && renamed.length + joined.length) work.take({ kind: "people", renamed, joined });
    return fault;
  }
}
