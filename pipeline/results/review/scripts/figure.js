// Who talks to whom over the whole recording: as arrows, and as a table of counts.

function countPairs() {
  const pairs = new Map();
  for (const line of content.lines) {
    const [from, to] = [line.speaker, addresseeOf(line)];
    if (to === undefined) continue;
    const key = `${from} ${to}`;
    pairs.set(key, { from, to, count: (pairs.get(key)?.count ?? 0) + 1 });
  }
  return [...pairs.values()].sort((a, b) => a.count - b.count);
}

class Figure {
  #pairs = countPairs();
  #most = this.#pairs.at(-1)?.count;
  #players = [...content.players.keys()];
  #targets = [...this.#players, ...(this.#pairs.some(({ to }) => to === EVERYONE) ? [EVERYONE] : [])];

  constructor(onChoose) {
    const heads = this.#targets.map((to) => html("th", { scope: "col", title: nameOf(to) }, nameWithDot(to)));
    const rows = this.#players.map((from) =>
      html(
        "tr",
        {},
        html("th", { scope: "row", title: nameOf(from) }, nameWithDot(from)),
        ...this.#targets.map((to) => this.#cell(from, to, onChoose)),
      ),
    );
    $("#counts table").append(html("tr", {}, html("th", {}, "from ↓ to →"), ...heads), ...rows);
    if (!this.#pairs.length) $("#figure p").textContent = "No addressee was predicted.";
    new ResizeObserver(() => this.#drawNetwork()).observe($("#network"));
  }

  #cell(from, to, onChoose) {
    const pair = this.#pairs.find((each) => each.from === from && each.to === to);
    if (!pair) return html("td", from === to ? { style: "background: none" } : {});
    const depth = 0.12 + (0.88 * pair.count) / this.#most;
    const style = `background: rgb(37 99 184 / ${depth}); color: ${depth > 0.65 ? "#fff" : "inherit"}`;
    const title = `${nameOf(from)} to ${nameOf(to)}`;
    const button = html("button", { style, title, "data-from": from, "data-to": to }, String(pair.count));
    button.addEventListener("click", () => onChoose(pair));
    return html("td", {}, button);
  }

  #drawNetwork() {
    const { width, height } = $("#network").getBoundingClientRect();
    const plates = new Map(
      this.#targets.map((player, place) => {
        const made = plate(nameOf(player), 12, seat(place, this.#targets.length, width, height, 14));
        made.x = clamp(made.x, made.width / 2, width - made.width / 2);
        return [player, made];
      }),
    );
    const arrows = this.#pairs
      .filter(({ from, to }) => from !== to)
      .map((pair) => {
        const [from, to, share] = [plates.get(pair.from), plates.get(pair.to), pair.count / this.#most];
        const thickness = 0.5 + 3.5 * share;
        const paths = arrowPaths(from, to, beside(from, to, 16), thickness);
        return fill(drawArrow(paths, colourOf(pair.from), thickness), { opacity: 0.35 + 0.65 * share }, []);
      });
    const names = [...plates].map(([player, each]) => drawPlate(each, colourOf(player), {}));
    $("#network").replaceChildren(...arrows, ...names);
  }
}
