// Who talks to whom over the whole recording: as arrows, and as a table of expected counts.

/** What a line adds to its speaker's count to each addressee. As in `whom network`, a label is certain. */
function sharesOf(line) {
  const [questions, shares] = [addresseesOf(line), new Map()];
  for (const { label, odds } of line.speaker === null ? [] : questions) {
    for (const [to, chance] of label === null ? (odds ?? []) : [[label, 1]]) {
      if (to >= EVERYONE && to !== line.speaker) shares.set(to, (shares.get(to) ?? 0) + chance / questions.length);
    }
  }
  return shares;
}

const shareOf = (line, { from, to }) => (line.speaker === from ? (sharesOf(line).get(to) ?? 0) : 0);

function countPairs() {
  const pairs = new Map();
  for (const line of talk.lines) {
    for (const [to, share] of sharesOf(line)) {
      const key = `${line.speaker} ${to}`;
      if (!pairs.has(key)) pairs.set(key, { from: line.speaker, to, count: 0 });
      pairs.get(key).count += share;
    }
  }
  return new Map([...pairs].filter(([, pair]) => pair.count >= 0.5));
}

class Figure {
  static #MOST_IN_A_RING = 12;
  static #MOST_HEADING_LETTERS = 36; // with more, columns are headed by the numbers of the rows
  #players;
  #onChoose;
  #pairs;
  #most;
  #targets;

  constructor(onChoose) {
    this.#onChoose = onChoose;
    $("#enlarge").addEventListener("click", ({ target }) => {
      const isLarge = $("main").classList.toggle("enlarged");
      target.setAttribute("aria-pressed", isLarge);
      target.textContent = isLarge ? "Shrink" : "Enlarge";
    });
    $("#counts").addEventListener("keydown", Figure.#moveFocus);
    work.onChange(() => this.#draw());
    this.#draw();
    new ResizeObserver(() => this.#drawNetwork()).observe($("#network"));
  }

  /** The table is one tab stop, and the arrow keys move within it. */
  static #moveFocus(event) {
    const by = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!by) return;
    const isUpright = ["ArrowUp", "ArrowDown"].includes(event.key);
    const buttons = [...document.querySelectorAll("#counts button")].filter(
      (button) => !isUpright || button.dataset.to === event.target.dataset.to,
    );
    buttons[buttons.indexOf(event.target) + by]?.focus();
    event.stopPropagation();
    event.preventDefault();
  }

  static #shortName(player) {
    return player === EVERYONE ? "All" : numberOf(player);
  }

  #draw() {
    [this.#players, this.#pairs] = [talk.present, countPairs()];
    $("#figure").classList.toggle("crowded", this.#players.length > Figure.#MOST_IN_A_RING);
    const pairs = [...this.#pairs.values()];
    this.#most = Math.max(...pairs.map(({ count }) => count));
    this.#targets = [...this.#players, ...(pairs.some(({ to }) => to === EVERYONE) ? [EVERYONE] : [])];
    const isNumbered = this.#targets.map((to) => `. ${nameOf(to)}`).join("").length > Figure.#MOST_HEADING_LETTERS;
    const number = (player) => html("span", { class: "number", style: `--colour: ${colourOf(player)}` }, Figure.#shortName(player));
    const heads = this.#targets.map((to) => html("th", { scope: "col", title: nameOf(to) }, isNumbered ? number(to) : nameWithDot(to)));
    const rows = this.#players.map((from) => {
      const name = isNumbered ? [number(from), " ", html("bdi", {}, shortened(nameOf(from), 18))] : [nameWithDot(from)];
      return html("tr", {}, html("th", { scope: "row", title: nameOf(from) }, ...name), ...this.#targets.map((to) => this.#cell(from, to)));
    });
    $("#counts table").replaceChildren(html("tr", {}, html("th", {}, "from ↓ to →"), ...heads), ...rows);
    $("#counts button")?.setAttribute("tabindex", 0);
    this.#drawNetwork();
  }

  #cell(from, to) {
    const pair = this.#pairs.get(`${from} ${to}`);
    if (!pair) return html("td", from === to ? { style: "background: none" } : {});
    const depth = 0.12 + (0.88 * pair.count) / this.#most;
    const style = `background: rgb(37 99 184 / ${depth}); color: ${depth > 0.65 ? "#fff" : "inherit"}`;
    const title = `${nameOf(from)} to ${nameOf(to)}`;
    const button = html("button", { style, title, tabindex: -1, "data-from": from, "data-to": to }, String(Math.round(pair.count)));
    button.addEventListener("click", () => this.#onChoose(pair));
    return html("td", {}, button);
  }

  #seated(textOf) {
    const { width, height } = $("#network").getBoundingClientRect();
    return this.#targets.map((player, place) => {
      const made = plate(textOf(player), 12, seat(place, this.#targets.length, width, Math.min(height, width), 14));
      return { ...made, x: clamp(made.x, made.width / 2, width - made.width / 2), y: made.y + Math.max(0, height - width) / 2 };
    });
  }

  #drawNetwork() {
    if (this.#players.length > Figure.#MOST_IN_A_RING) return;
    const named = this.#seated((who) => shortened(nameOf(who), 14));
    const isTight = named.some((one, place) => named.slice(place + 1).some((other) => overlap(one, other, 4)));
    const plates = isTight ? this.#seated(Figure.#shortName) : named;
    const plateOf = (who) => plates[this.#targets.indexOf(who)];
    const arrows = [...this.#pairs.values()]
      .sort((one, other) => one.count - other.count)
      .map((pair) => {
        const [from, to, share] = [plateOf(pair.from), plateOf(pair.to), pair.count / this.#most];
        const thickness = 0.5 + 3.5 * share;
        const paths = arrowPaths(from, to, beside(from, to, 16), thickness);
        return fill(drawArrow(paths, colourOf(pair.from), thickness), { opacity: 0.25 + 0.75 * share }, []);
      });
    const names = plates.map((each, place) => drawPlate(each, colourOf(this.#targets[place]), {}));
    $("#network").replaceChildren(...arrows, ...names);
  }
}
