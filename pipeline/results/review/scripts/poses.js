// Each player's joints at any time, as shares of the frame's width and height.

class Poses {
  // A joint that moves further between steps was found elsewhere; it did not travel there.
  static #LONGEST_GLIDE = 0.15;
  #packed;
  #points;
  #seen;
  #attends;

  constructor(packed) {
    this.#packed = packed;
    this.#points = new DataView(Poses.#bytes(packed.points).buffer);
    this.#seen = Poses.#bytes(packed.seen);
    this.#attends = packed.attends && new Int8Array(Poses.#bytes(packed.attends).buffer);
  }

  static #bytes(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
    return bytes;
  }

  /** `joints` holds null for one that is not known. Null for a player with no pose. */
  at(time, player) {
    const players = content.players.length;
    const steps = this.#seen.length / players;
    const exact = time * this.#packed.fps;
    if (exact < 0 || exact > steps || player >= players) return null;
    const [before, nearest, after] = [Math.floor, Math.round, Math.ceil].map(
      (round) => Math.min(round(exact), steps - 1) * players + player,
    );
    const joints = this.#packed.joints.map((_, joint) => {
      const [from, to] = [this.#joint(before, joint), this.#joint(after, joint)];
      if (!from || !to || Math.hypot(to[0] - from[0], to[1] - from[1]) > Poses.#LONGEST_GLIDE) {
        return this.#joint(nearest, joint);
      }
      return from.map((value, axis) => value + (to[axis] - value) * (exact % 1));
    });
    const attendsTo = this.#attends?.[nearest] ?? -1;
    return joints.some(Boolean) ? { joints, seen: Boolean(this.#seen[nearest]), attendsTo } : null;
  }

  #joint(row, joint) {
    const { joints, missing, units } = this.#packed;
    const place = 4 * (row * joints.length + joint);
    const point = [place, place + 2].map((byte) => this.#points.getInt16(byte, true));
    return point[0] === missing ? null : point.map((value) => value / units);
  }
}
