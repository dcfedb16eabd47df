// Names on plates, curved arrows between them, and room for both.

const ruler = document.createElement("canvas").getContext("2d");

/** A name on a plate, sized to its text. Its caller moves `x` and `y`, its centre. */
function plate(text, size, [x, y]) {
  const shown = shortened(text, 30);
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

/** Seats along the edges of a box, for more plates than an oval holds. Clockwise from top left. */
function seatsAlongEdges(count, width, height, plateWidth) {
  const across = clamp(Math.floor(width / (plateWidth + 8)), 2, Math.ceil(count / 3));
  const [left, top] = [plateWidth / 2 + 6, 18];
  const row = (seats, y) => Array.from({ length: seats }, (_, at) => [left + (at * (width - 2 * left)) / (across - 1), y]);
  const column = (seats, x) =>
    Array.from({ length: seats }, (_, at) => [x, top + ((at + 1) * (height - 2 * top)) / (seats + 1)]);
  const down = Math.ceil((count - 2 * across) / 2);
  return [
    ...row(across, top),
    ...column(down, width - left),
    ...row(across, height - top).reverse(),
    ...column(count - 2 * across - down, left).reverse(),
  ];
}

const overlap = (one, other, gap) =>
  2 * Math.abs(one.x - other.x) < one.width + other.width + 2 * gap &&
  2 * Math.abs(one.y - other.y) < one.height + other.height + 2 * gap;

/** What is still free of a box. */
class FreeSpace {
  // Moves in a plate's own widths and heights, the best first. Down is worst: faces are there.
  static #MOVES = Array.from({ length: 17 * 25 }, (_, at) => [((at % 17) - 8) / 4, Math.floor(at / 17) - 12])
    .map(([across, down]) => ({ across, down, cost: 3 * Math.abs(across) + (down > 0 ? 3 * down : -down) }))
    .sort((one, other) => one.cost - other.cost);
  #taken = [];
  #heads = []; // of arrows: a label may lie on a shaft, but not on these

  constructor(width, height) {
    Object.assign(this, { width, height });
  }

  /** The plate at the nearest free place or, where there is none, where it wanted to be. */
  takeNear(wanted) {
    const moved = ({ across, down }) => ({
      ...wanted,
      x: clamp(wanted.x + across * wanted.width, wanted.width / 2 + 3, this.width - wanted.width / 2 - 3),
      y: clamp(wanted.y + down * (wanted.height + 4), wanted.height / 2 + 3, this.height - wanted.height / 2 - 3),
    });
    const isFree = (place) => ![...this.#taken, ...this.#heads].some((each) => overlap(place, each, 1));
    this.#taken.push(moved(FreeSpace.#MOVES.find((move) => isFree(moved(move))) ?? FreeSpace.#MOVES[0]));
    return this.#taken.at(-1);
  }

  /** The control point of an arch that passes behind as little as can be, and bends to `side` if free to. */
  route(from, to, side) {
    const bend = side * (30 + 0.22 * Math.hypot(to.x - from.x, to.y - from.y));
    const others = this.#taken.filter((each) => each !== from && each !== to);
    const isBlocked = ([x, y]) =>
      x < 4 || y < 4 || x > this.width - 4 || y > this.height - 4 ||
      others.some((each) => overlap({ x, y, width: 0, height: 0 }, each, 5));
    let best = { blocked: Infinity };
    for (const times of [1, 1.6, 0.4, 2.4, -1, -0.4, -1.6, 3.4, -2.4, -3.4]) {
      for (const slide of [0, -0.4, 0.4]) {
        const [x, y] = beside(from, to, times * bend);
        const through = [x + slide * (to.x - from.x), y + slide * (to.y - from.y)];
        const blocked = Array.from({ length: 41 }, (_, at) => along(from, to, through, at / 40)).filter(isBlocked).length;
        if (blocked < best.blocked) best = { blocked, through };
      }
      if (best.blocked === 0) break;
    }
    const [x, y] = along(from, to, best.through, 0.95);
    this.#heads.push({ x, y, width: 16, height: 16 });
    return best.through;
  }
}

/** The point at `share` of the way along an arrow. */
function along(from, to, through, share) {
  const [start, tip] = [edgeOf(from, through, 3), edgeOf(to, through, 5)];
  return [0, 1].map((axis) => (1 - share) ** 2 * start[axis] + 2 * share * (1 - share) * through[axis] + share ** 2 * tip[axis]);
}
