// The view of who is who. Clicks on a contact sheet become lines for anchors.csv.

const ANCHORS_KEY = `whom anchors 1 ${location.pathname}`;
// The last release had this view in a file of its own.
const EARLIER_ANCHORS_KEY = ANCHORS_KEY.replace(/\.html?$/i, ".who.html");

const layoutOf = (section) => JSON.parse(section.querySelector(".sheet").dataset.sheet);

class WhoView {
  #sections = [...document.querySelectorAll("#who section:has(.sheet)")];
  #anchors = []; // each {game, time, player, x, y}
  #asked = null; // a click that has no name yet

  constructor() {
    for (const section of this.#sections) {
      section.querySelector(".sheet").addEventListener("click", (click) => this.#ask(WhoView.#pointAt(section, click)));
    }
    $("#copy").addEventListener("click", () => {
      $("#anchors textarea").select();
      navigator.clipboard.writeText($("#anchors textarea").value).then(
        () => this.#show("Copied. Paste the lines into anchors.csv."),
        () => ($("#anchors [role=status]").textContent = "The browser refused. The lines are selected: press Ctrl+C."),
      );
    });
    $("#clear").addEventListener("click", () => {
      const question = `Forget ${counted(this.#anchors.length, "anchor")}? anchors.csv is not changed.`;
      if (!this.#anchors.length || confirm(question)) this.#set([]);
    });
  }

  restore() {
    try {
      const storage = localStorage;
      this.#anchors = JSON.parse(storage.getItem(ANCHORS_KEY) ?? storage.getItem(EARLIER_ANCHORS_KEY)) ?? [];
    } catch {
      this.#anchors = [];
    }
    this.#show();
  }

  /** The page itself holds no face. A study's frames are files beside it, and a recording's come from its video. */
  showFrames() {
    for (const section of this.#sections) {
      const frames = section.querySelector(".frames");
      const showMissing = (isMissing) => {
        frames.hidden = isMissing;
        section.querySelector(".no-frames").style.visibility = isMissing ? "visible" : "";
      };
      showMissing(false);
      if (frames.matches("img")) Object.assign(frames, { onerror: () => showMissing(true), src: frames.dataset.link });
      else WhoView.#drawFrames(frames, layoutOf(section)).catch(() => showMissing(true));
    }
  }

  static async #drawFrames(canvas, { times, columns, tile, pitch }) {
    const video = html("video", { src: $("video").src, preload: "auto" });
    const until = (event) => new Promise((resolve, reject) => Object.assign(video, { [`on${event}`]: resolve, onerror: reject }));
    await until("loadeddata");
    for (const [place, time] of times.entries()) {
      video.currentTime = time + 0.001; // at a frame's exact time, rounding may give the frame before
      await until("seeked");
      canvas.getContext("2d").drawImage(video, (place % columns) * pitch[0], Math.floor(place / columns) * pitch[1], ...tile);
    }
    canvas.classList.add("drawn");
  }

  /** The time and the frame's pixel under a click, or null between tiles. */
  static #pointAt(section, click) {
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
  static #addButton(section, point, text, attributes, act) {
    const { times, columns, pitch, zoom } = layoutOf(section);
    const place = times.findIndex((time) => +time.toFixed(3) === point.time);
    if (place < 0) return;
    const sheet = section.querySelector(".sheet");
    const left = (100 * ((place % columns) * pitch[0] + point.x * zoom)) / sheet.getAttribute("width");
    const top = (100 * (Math.floor(place / columns) * pitch[1] + point.y * zoom)) / sheet.getAttribute("height");
    sheet.after(onSingleClick(html("button", { ...attributes, style: `left: ${left}%; top: ${top}%` }, html("bdi", {}, text)), act));
  }

  #set(anchors) {
    [this.#anchors, this.#asked] = [anchors, null];
    try {
      localStorage.setItem(ANCHORS_KEY, JSON.stringify(anchors));
      this.#show();
    } catch {
      this.#show("This browser keeps nothing over a reload, so copy these lines into anchors.csv now.");
    }
  }

  #ask(point) {
    this.#asked = point;
    this.#show(point ? undefined : "That is between the pictures. Click on a person.");
  }

  /** While a player has no body, each unnamed person is offered. If only one has none, a click settles it. */
  #drawOffers(section, marked) {
    const [{ bodiless, unnamed }, { game }] = [layoutOf(section), section.dataset];
    const waiting = bodiless.filter((player) => !marked.some((anchor) => anchor.player === player));
    for (const [time, x, y] of waiting.length ? unnamed : []) {
      const point = { game, time: +time.toFixed(3), x, y };
      if (marked.some((anchor) => anchor.time === point.time && anchor.x === x && anchor.y === y)) continue;
      const act = () => (waiting.length === 1 ? this.#set([...this.#anchors, { ...point, player: waiting[0] }]) : this.#ask(point));
      WhoView.#addButton(section, point, waiting.length === 1 ? `${waiting[0]}?` : "Who?", { class: "offer" }, act);
    }
  }

  #show(message) {
    const [anchors, asked, field] = [this.#anchors, this.#asked, $("#anchors textarea")];
    for (const mark of document.querySelectorAll(".mark, .offer")) mark.remove();
    $("#choices").replaceChildren();
    for (const section of this.#sections) {
      const marked = [...anchors, asked].filter((anchor) => anchor?.game === section.dataset.game);
      this.#drawOffers(section, marked);
      for (const anchor of marked) {
        const takeBack = () => this.#set(anchors.filter((each) => each !== anchor));
        WhoView.#addButton(section, anchor, anchor.player ?? "?", { class: "mark", title: "Take this back" }, takeBack);
      }
      for (const { dataset, style } of marked.includes(asked) ? section.querySelectorAll(".roster .player") : []) {
        const button = html("button", { class: "player", style: style.cssText }, dataset.name);
        $("#choices").append(onSingleClick(button, () => this.#set([...anchors, { ...asked, player: dataset.name }])), " ");
      }
    }
    field.value = csvText(["game", "time", "player", "x", "y"], anchors);
    field.scrollTop = field.scrollHeight;
    const question = asked ? `Who is at ${asked.x},${asked.y} at ${asked.time} s?` : "Copy these lines into anchors.csv.";
    $("#anchors [role=status]").textContent = message ?? question;
    $("#anchors").hidden = !(message || asked || anchors.length);
  }
}

const whoView = new WhoView();
for (const button of document.querySelectorAll("[data-view]")) {
  button.addEventListener("click", () => {
    document.body.dataset.shown = button.dataset.view;
    for (const each of document.querySelectorAll("[data-view]")) each.setAttribute("aria-pressed", each === button);
    if (button.dataset.view === "who") whoView.showFrames();
  });
}
if (document.body.dataset.shown === "who") whoView.showFrames();
storageIsReady.then(() => {
  addEventListener("storage", ({ key }) => key === ANCHORS_KEY && whoView.restore());
  whoView.restore();
});
