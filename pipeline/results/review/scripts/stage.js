// What is drawn over the video: skeletons, names, and arrows from whoever is speaking.

class Stage {
  #poses = content.poses && new Poses(content.poses);
  #overlay = $("#overlay");
  #isRing = !content.poses && !$("video");
  #width = 0;
  #height = 0;

  draw(time, lines, threshold) {
    ({ width: this.#width, height: this.#height } = this.#overlay.getBoundingClientRect());
    const bodies = content.players.map((_, player) => this.#body(time, player));
    const plates = this.#plates(bodies);
    const taken = [...plates];
    const speakers = lines.map((line) => line.speaker);
    this.#overlay.replaceChildren(
      ...($("#skeletons").checked ? bodies.flatMap((body, player) => this.#skeleton(body, player)) : []),
      ...lines.flatMap((line) => line.answers.flatMap((answer) => this.#arrows(line, answer, plates, taken, threshold))),
      ...plates.map((each, player) => {
        const unseen = this.#poses && !bodies[player]?.seen;
        const kind = `tag${speakers.includes(player) ? " speaking" : ""}${unseen ? " unseen" : ""}`;
        return drawPlate(each, colourOf(player), { class: kind, "data-player": player });
      }),
    );
  }

  /** In pixels of the stage, in which the frame is centred as the video is. */
  #body(time, player) {
    const pose = this.#poses?.at(time, player);
    if (!pose) return null;
    const zoom = Math.min(this.#width / content.size[0], this.#height / content.size[1]);
    const place = (share, axis) =>
      (share - 0.5) * content.size[axis] * zoom + [this.#width, this.#height][axis] / 2;
    const joints = pose.joints.map((point) => point && point.map(place));
    return { seen: pose.seen, joints, head: this.#head(joints) };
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
  #plates(bodies) {
    const waiting = bodies.flatMap((body, player) => (body ? [] : [player]));
    return bodies.map((body, player) => {
      if (this.#isRing) {
        const size = bodies.length > 10 ? 14 : 20;
        return plate(nameOf(player), size, seat(player, bodies.length, this.#width, this.#height, 60));
      }
      const foot = [(this.#width * (waiting.indexOf(player) + 0.5)) / waiting.length, this.#height];
      const note = this.#poses && !body?.seen ? " (not seen)" : "";
      const made = plate(nameOf(player) + note, 15, body ? [body.head.x, body.head.y - 0.8 * body.head.neck - 16] : foot);
      made.x = clamp(made.x, made.width / 2 + 4, this.#width - made.width / 2 - 4);
      made.y = clamp(made.y, made.height / 2 + 4, this.#height - made.height / 2 - 8);
      return made;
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

  #arrows(line, answer, plates, taken, threshold) {
    const from = plates[line.speaker];
    const targets = answer.predicted === EVERYONE ? [...plates.keys()] : [answer.predicted];
    const width = answer.predicted === EVERYONE ? 3 : 5;
    const look = { outline: 3, dashed: answer.confidence < threshold };
    return targets
      .filter((target) => target !== line.speaker)
      .map((target, place) => {
        const { through, label } = this.#route(from, plates[target], Stage.#words(answer), taken);
        const arrow = drawArrow(arrowPaths(from, plates[target], through, width), colourOf(line.speaker), width, look);
        if (place === 0) {
          taken.push(label);
          arrow.append(drawPlate(label, answer.right === false ? "#ffc9c2" : "#fff", {}));
        }
        return fill(arrow, { class: "arrow", "data-from": line.speaker, "data-to": target }, []);
      });
  }

  /** The first of a few arches, over heads or into the ring, whose label covers nothing. */
  #route(from, to, words, taken) {
    const [x, y] = this.#isRing ? [this.#width / 2 - from.x, this.#height / 2 - from.y] : [0, -1];
    const side = Math.sign(x * (to.y - from.y) - y * (to.x - from.x)) || 1;
    const bend = side * (30 + 0.22 * Math.hypot(to.x - from.x, to.y - from.y));
    const routes = [0, -0.6, 0.6].flatMap((aside) =>
      [1, 1.6, -1, -1.6].map((times) => {
        const label = plate(words, 12, beside(from, to, (times * bend) / 2));
        return { through: beside(from, to, times * bend), label: { ...label, x: label.x + aside * label.width } };
      }),
    );
    const isInside = ({ label: { x, y, width, height } }) =>
      x > width / 2 && x < this.#width - width / 2 && y > height && y < this.#height - height;
    const covers = (one, other) =>
      2 * Math.abs(one.x - other.x) < one.width + other.width + 24 &&
      2 * Math.abs(one.y - other.y) < one.height + other.height + 16;
    const inside = routes.filter(isInside);
    return inside.find(({ label }) => !taken.some((each) => covers(label, each))) ?? inside[0] ?? routes[0];
  }

  static #words(answer) {
    const about = answer.pronoun ? `“${answer.pronoun}”` : answer.predicted === EVERYONE ? "to everyone" : "talks to";
    return `${about} · ${chanceText(answer.confidence)}${answer.right === false ? " ✗" : ""}`;
  }
}
