"""Making the automatic choice agree with anchors.csv, changing as little else as will do."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pipeline.base.geometry import known_mean, length
from pipeline.base.skeleton import GAZE, HIPS, indices
from pipeline.corpus.types import Anchor
from pipeline.people.players.arrivals import OPENING
from pipeline.people.players.bodies import Bodies, Rows
from pipeline.people.players.evidence import MARGIN, continuation_odds
from pipeline.people.players.leftovers import merged
from pipeline.people.players.likeness import PlayerLikeness
from pipeline.people.players.naming import name_people

_REACH = 0.6  # body sizes beyond a person's joints that still count as on them
_SLACK = 1.0  # seconds around an anchor in which its person is looked for
# Log odds that games.csv has the right order, and so that a contradicting anchor means a swap
# along the way. Seats alone never give this much against a swap; colours can.
_ROSTER_ORDER_ODDS = 20.0


def row_under(bodies: Bodies, anchor: Anchor, usable: NDArray[np.bool_]) -> int | None:
    """The usable row that an anchor points at, in the frame's own pixels."""
    fps, point = bodies.tracks.fps, np.array([anchor.x, anchor.y])
    step, slack = round(min(anchor.time * fps, 2**30)), bodies.steps_in(_SLACK)
    for near in sorted(range(step - slack, step + slack + 1), key=lambda one: abs(one - step)):
        rows = bodies.at(near)
        rows = rows[usable[rows]]
        size, joints = bodies.size[rows], bodies.tracks.keypoints[rows, :, :2]
        reach = _REACH * size[:, None]
        low, high = np.fmin.reduce(joints, axis=1), np.fmax.reduce(joints, axis=1)
        within = ((low - reach <= point) & (point <= high + reach)).all(axis=1)
        if within.any():
            # Arms cross in front of neighbours, so the head and trunk count for more.
            head, hips = (known_mean(joints[:, part], axis=1) for part in (indices(*GAZE), HIPS))
            chest = bodies.centre[rows]
            trunk = np.fmin.reduce(
                length(np.array([head, chest, (chest + hips) / 2, hips]) - point)
            )
            limbs = np.fmin.reduce(length(joints - point), axis=1) + size / 2
            return int(rows[within][np.argmin(np.fmin(trunk, limbs)[within])])
    return None


def apply_anchors(
    bodies: Bodies,
    people: Sequence[Rows],
    likeness: PlayerLikeness,
    roster: int,
    anchored: dict[int, int],
) -> tuple[list[Rows], dict[int, int], list[int]]:
    """The people, the index among them of each anchored Player#, and rows whose name is a guess.

    `anchored` goes from a row to its Player#, and has no player twice at one step. Both it and the
    indices are in the order of anchors.csv.
    """
    people, guessed = list(people), []
    pinned: dict[int, int] = {}
    anchored_at: dict[int, int] = {}  # per person, the step of their latest anchor
    for row, player in sorted(anchored.items()):
        step = int(bodies.step[row])
        person = next((place for place, rows in enumerate(people) if row in rows), len(people))
        if person == len(people):
            people.append(np.array([row]))
        names = name_people(bodies, people, likeness, roster, pinned).person_of
        if player not in names and person in anchored_at:
            names[player] = len(people)
            people.append(people[person][:0])
        holder = names.get(player, person)
        if holder != person:
            since = max(anchored_at.get(person, -1), anchored_at.get(holder, -1))
            one, other = people[person], people[holder]
            cost, moment = _cheapest_exchange(bodies, one, other, since, step)
            opening = bodies.time(row) - bodies.time(one[0]) <= OPENING and person in names.values()
            if (
                since < 0
                and (cost > _ROSTER_ORDER_ODDS or opening)
                and bodies.clashes(one, other).any()
            ):
                holder = person  # renamed throughout
            elif (
                person not in {*anchored_at, *names.values()}
                and not bodies.clashes(one, other).any()
            ):
                people[holder], people[person] = merged(other, one), one[:0]
                # The later one has the name by the roster's order, which counted one too few.
                if (
                    len(other)
                    and other[0] > one[-1]
                    and continuation_odds(bodies, one, other) < MARGIN
                ):
                    guessed.append(int(other[0]))
            else:
                people[person], people[holder] = _exchange(bodies, one, other, moment)
        pinned[player], anchored_at[holder] = holder, step
    return people, {player: pinned[player] for player in anchored.values()}, guessed


def _split(bodies: Bodies, rows: Rows, step: int) -> list[Rows]:
    return np.split(rows, [np.searchsorted(bodies.step[rows], step)])


def _exchange(bodies: Bodies, one: Rows, other: Rows, step: int) -> tuple[Rows, Rows]:
    (head, tail), (other_head, other_tail) = _split(bodies, one, step), _split(bodies, other, step)
    return np.concatenate([head, other_tail]), np.concatenate([other_head, tail])


def _cheapest_exchange(
    bodies: Bodies, one: Rows, other: Rows, since: int, until: int
) -> tuple[float, int]:
    """The step in (since, until] at which two people were most likely mixed up, and its cost."""
    exchanges = []
    steps = np.union1d(_steps_after_breaks(bodies, one), _steps_after_breaks(bodies, other))
    odds, has_break = partial(continuation_odds, bodies), partial(_has_break_between, bodies)
    for step in steps[(since < steps) & (steps <= until)].tolist():
        head, tail = _split(bodies, one, step)
        other_head, other_tail = _split(bodies, other, step)
        # An exchange before either is first seen would only be a renaming.
        is_seen = len(head) or len(other_head)
        if is_seen and has_break(head, tail) and has_break(other_head, other_tail):
            kept = odds(head, tail) + odds(other_head, other_tail)
            swapped = odds(head, other_tail) + odds(other_head, tail)
            exchanges.append((kept - swapped, -step))
    if exchanges:
        cost, step = min(exchanges)
        return cost, -step
    return _closest_approach(bodies, one, other, since, until)


def _steps_after_breaks(bodies: Bodies, rows: Rows) -> Rows:
    """The steps at which someone appears, or goes on under another ID or after a cut or jump."""
    return bodies.step[rows[np.append(True, breaks(bodies, rows))[: len(rows)]]].astype(np.intp)


def breaks(bodies: Bodies, rows: Rows) -> NDArray[np.bool_]:
    changed = np.diff([bodies.tracks.track[rows], bodies.shot[rows]]).any(axis=0)
    jumped = length(np.diff(bodies.centre[rows], axis=0)) > bodies.size[rows[1:]]
    return changed | jumped | (np.diff(bodies.step[rows]) > 1)


def _has_break_between(bodies: Bodies, head: Rows, tail: Rows) -> bool:
    return bool(breaks(bodies, np.concatenate([head[-1:], tail[:1]])).all())


def _closest_approach(
    bodies: Bodies, one: Rows, other: Rows, since: int, until: int
) -> tuple[float, int]:
    """The cost of a swap between two unbroken tracks, and the step at which they come nearest.

    It is free if they overlap and part again, unless there are colours, which would show a swap.
    """
    steps, mine, theirs = np.intersect1d(bodies.step[one], bodies.step[other], return_indices=True)
    between = (since < steps) & (steps <= until)
    if not between.any():
        return np.inf, until
    mine, theirs = one[mine[between]], other[theirs[between]]
    distance = length(bodies.centre[mine] - bodies.centre[theirs])
    overlap = distance < np.minimum(bodies.size[mine], bodies.size[theirs])
    met = overlap.any() and not (overlap[0] or overlap[-1]) and bodies.tracks.appearance is None
    return (0.0 if met else np.inf), int(steps[between][distance.argmin()])
