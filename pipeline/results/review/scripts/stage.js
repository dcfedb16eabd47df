// What is drawn over the video: skeletons, names, and arrows from whoever is speaking.

class Stage {
  static #MOST_ARROWS_TO_EVERYONE = 4;
  #poses = content.poses && new Poses(content.poses);
  #overlay = $("#overlay");
  #isRing = !content.poses && !$("video");
  #width = 0;
  #height = 0;
  #people = []; // bodies and plates are listed in this order

  /** `shown` has a line and one of its questions for each arrow. */
  draw(time, speakers, shown) {
    ({ width: this.#width, height: this.#height } = this.#overlay.getBoundingClientRect());
    this.#people = talk.present;
    const room = new FreeSpace(this.#width, this.#height);
    const bodies = this.#people.map((player) => this.#body(time, player));
    const plates = this.#wantedPlates(bodies).map((each) => room.takeNear(each));
    const drawn = shown.map(({ line, question }) => this.#arrows(line, question, plates, bodies, room));
    // A label that belongs to an arrow gets the first choice of room, so that no other is taken for it.
    drawn.sort((one, other) => Math.sign(other.arrows.length) - Math.sign(one.arrows.length));
    const labels = drawn.map(({ label, ground }) => drawPlate(room.takeNear(label), ground, { class: "arrow-label" }));
    this.#overlay.replaceChildren(
      ...($("#skeletons").checked ? bodies.flatMap((body, at) => this.#skeleton(body, this.#people[at])) : []),
      ...bodies.flatMap((body, at) => (body ? [Stage.#pointer(plates[at], body.head, this.#people[at])] : [])),
      ...drawn.flatMap(({ arrows }) => arrows),
      ...labels,
      ...bodies.flatMap((body, at) => this.#attention(body, this.#people[at], room)),
      ...plates.map((each, at) => {
        const [player, unseen] = [this.#people[at], this.#poses && !bodies[at]?.seen];
        const kind = `tag${speakers.includes(player) ? " speaking" : ""}${unseen ? " unseen" : ""}`;
        return drawPlate(each, colourOf(player), { class: kind, "data-player": player });
      }),
    );
  }

  /** Below a head, whom it attends to, in that person's colour. */
  #attention(body, player, room) {
    if (!body || !this.#people.includes(body.attendsTo)) return [];
    const { x, y, neck } = body.head;
    const label = plate(`looks at ${shortened(nameOf(body.attendsTo), 12)}`, 10, [x, y + 1.3 * neck]);
    const marks = { class: "attention", "data-from": player, "data-to": body.attendsTo };
    return [drawPlate(room.takeNear(label), colourOf(body.attendsTo), marks)];
  }

  /** From a name to its head, since a name may have had to move. */
  static #pointer({ x, y }, head, player) {
    return svg("path", { d: `M${x},${y} L${head.x},${head.y - 0.8 * head.neck}`, stroke: colourOf(player), "stroke-width": 2 });
  }

  /** In pixels of the stage, in which the frame is centred as the video is. */
  #body(time, player) {
    const pose = this.#poses?.at(time, player);
    if (!pose) return null;
    const zoom = Math.min(this.#width / content.size[0], this.#height / content.size[1]);
    const place = (share, axis) =>
      (share - 0.5) * content.size[axis] * zoom + [this.#width, this.#height][axis] / 2;
    const joints = pose.joints.map((point) => point && point.map(place));
    return { ...pose, joints, head: this.#head(joints) };
  }

  #skeleton(body, player) {
    if (!body) return [];
    const d = content.poses.bones
      .map((bone) => bone.map((joint) => body.joints[joint]))
      .filter(([from, to]) => from && to)
      .map(([from, to]) => `M${from} L${to}`)
      .join(" ");
    const kind = body.seen ? "skeleton" : "skeleton unseen";
    const { x, y, neck, isKnown } = body.head;
    const stroke = colourOf(player);
    const head = isKnown && !$("video") ? [svg("circle", { cx: x, cy: y, r: 0.65 * neck, stroke })] : [];
    return [svg("g", { class: kind, "data-player": player }, svg("path", { d, stroke }), ...head)];
  }

  /** Names stand over heads. Those with no pose wait along the foot, or sit round an empty stage. */
  #wantedPlates(bodies) {
    const [count, width, height] = [bodies.length, this.#width, this.#height];
    if (this.#isRing) {
      const plates = this.#people.map((player) => plate(shortened(nameOf(player), 19), count > 10 ? 11 : count > 5 ? 15 : 20, [0, 0]));
      const seats =
        count > 10
          ? seatsAlongEdges(count, width, height, Math.max(...plates.map((each) => each.width)))
          : plates.map((_, at) => seat(at, count, width, height, 30));
      return plates.map((each, at) => ({ ...each, x: seats[at][0], y: seats[at][1] }));
    }
    const waiting = this.#people.filter((_, at) => !bodies[at]);
    return this.#people.map((player, place) => {
      const body = bodies[place];
      const foot = [(width * (waiting.indexOf(player) + 0.5)) / waiting.length, height];
      const note = this.#poses && !body?.seen ? " (not seen)" : "";
      const at = body ? [body.head.x, body.head.y - 0.8 * body.head.neck - 16] : foot;
      return plate(shortened(nameOf(player), 19) + note, count > 10 ? 10 : 13, at);
    });
  }

  /** The head's centre, and how far it stands above the shoulders. */
  #head(joints) {
    const known = (...names) => names.map((name) => joints[content.poses.joints.indexOf(name)]).filter(Boolean);
    const mean = (points, axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
    const head = known("nose", "left_eye", "right_eye", "left_ear", "right_ear");
    const shoulders = known("left_shoulder", "right_shoulder");
    const top = [head, shoulders, joints.filter(Boolean)].find((points) => points.length);
    const neck = head.length && shoulders.length ? Math.abs(mean(shoulders, 1) - mean(head, 1)) : 30;
    return { x: mean(top, 0), y: mean(top, 1), neck, isKnown: head.length > 0 };
  }

  /** An answer's arrows, and its label. With no one to point at, the label stands by the speaker. */
  #arrows(line, question, plates, bodies, room) {
    const speaker = this.#people.indexOf(line.speaker);
    const [from, body, best] = [plates[speaker], bodies[speaker], bestOf(question)];
    const all = best === EVERYONE && plates.length <= Stage.#MOST_ARROWS_TO_EVERYONE + 1 ? this.#people : [];
    const targets = (best >= 0 ? [best] : all).filter((target) => target !== line.speaker);
    const width = best === EVERYONE ? 3 : 5;
    const look = { outline: 3, dashed: isDoubtful(question) };
    const [x, y] = this.#isRing ? [this.#width / 2 - from.x, this.#height / 2 - from.y] : [0, -1];
    let middle = body ? [body.head.x, body.head.y + 2.2 * body.head.neck] : [from.x, from.y + 32 * Math.sign(y)];
    const arrows = targets.map((target) => {
      const to = plates[this.#people.indexOf(target)];
      const through = room.route(from, to, Math.sign(x * (to.y - from.y) - y * (to.x - from.x)) || 1);
      middle = along(from, to, through, 0.5);
      const arrow = drawArrow(arrowPaths(from, to, through, width), colourOf(line.speaker), width, look);
      return fill(arrow, { class: "arrow", "data-from": line.speaker, "data-to": target }, []);
    });
    const isWrong = question.isRight === false;
    const whom = best < 0 ? ` ${nameOf(best).toLowerCase()}` : "";
    const about = question.task === "pcr" ? `“${line.text.slice(...question.span)}”${whom && ` is${whom}`}` : whom ? `to${whom}` : "talks to";
    const certainty = question.isChecked ? "checked" : question.odds ? chanceText(question.confidence) : "labelled";
    const words = `${about} · ${certainty}${isWrong ? " ✗" : ""}`;
    return { arrows, label: plate(words, 12, middle), ground: isWrong ? "#ffc9c2" : "#fff" };
  }
}
