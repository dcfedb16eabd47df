"""Making the automatic choice agree with anchors.csv, changing as little else as will do."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import GAZE, indices
from pipeline.corpus.types import Anchor
from pipeline.people.players.bodies import Bodies, Rows, length, mean_of_known
from pipeline.people.players.cast import OPENING, Merit, name_people
from pipeline.people.players.evidence import goes_on
from pipeline.people.players.reunite import merged

_REACH = 0.6  # sizes beyond a person's joints that still count as on them
_SLACK = 1.0  # seconds around an anchor in which its person is looked for
_ROSTER_ORDER = 20.0  # log odds that games.csv has the right order; more than seats alone can give
_PARTS = (indices(*GAZE), indices("left_hip", "right_hip"))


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
            head, hips = (mean_of_known(joints[:, part], axis=1) for part in _PARTS)
            chest = bodies.centre[rows]
            trunk = np.fmin.reduce(
                length(np.array([head, chest, (chest + hips) / 2, hips]) - point)
            )
            limbs = np.fmin.reduce(length(joints - point), axis=1) + size / 2
            return int(rows[within][np.argmin(np.fmin(trunk, limbs)[within])])
    return None


def obey(
    bodies: Bodies,
    people: Sequence[Rows],
    merit: Merit,
    roster: int,
    anchored: dict[int, int],
) -> tuple[list[Rows], dict[int, int]]:
    """The people, and the place among them of each anchored Player#.

    `anchored` goes from a row to its Player#, and has no player twice at one step.
    """
    people = list(people)
    pinned: dict[int, int] = {}
    settled: dict[int, int] = {}  # per person, the step of their latest anchor
    for row, player in sorted(anchored.items()):
        step = int(bodies.step[row])
        person = next((place for place, rows in enumerate(people) if row in rows), len(people))
        if person == len(people):
            people.append(np.array([row]))
        names = name_people(bodies, people, merit, roster, pinned)
        if player not in names and person in settled:
            names[player] = len(people)
            people.append(people[person][:0])
        holder = names.get(player, person)
        if holder != person:
            since = max(settled.get(person, -1), settled.get(holder, -1))
            one, other = people[person], people[holder]
            cost, moment = _cheapest_exchange(bodies, one, other, since, step)
            opening = bodies.time(row) - bodies.time(one[0]) <= OPENING and person in names.values()
            if since < 0 and (cost > _ROSTER_ORDER or opening) and bodies.clashes(one, other).any():
                holder = person
            elif person not in {*settled, *names.values()} and not bodies.clashes(one, other).any():
                people[holder], people[person] = merged(other, one), one[:0]
            else:
                people[person], people[holder] = _exchange(bodies, one, other, moment)
        pinned[player], settled[holder] = holder, step
    return people, pinned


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
    for step in np.union1d(_resumes(bodies, one), _resumes(bodies, other)).tolist():
        if not since < step <= until:
            continue
        (head, tail), (other_head, other_tail) = (
            _split(bodies, rows, step) for rows in (one, other)
        )
        if _broken(bodies, head, tail) and _broken(bodies, other_head, other_tail):
            kept = goes_on(bodies, head, tail) + goes_on(bodies, other_head, other_tail)
            swapped = goes_on(bodies, head, other_tail) + goes_on(bodies, other_head, tail)
            # With nothing to keep before it, an exchange is a plain renaming.
            if len(head) or len(other_head):
                exchanges.append((kept - swapped, -step))
    if exchanges:
        cost, step = min(exchanges)
        return cost, -step
    return np.inf, _closest_step(bodies, one, other, since, until)


def _resumes(bodies: Bodies, rows: Rows) -> Rows:
    """The steps at which someone appears, or goes on under another ID or after a cut or jump."""
    return bodies.step[rows[np.append(True, _breaks(bodies, rows))[: len(rows)]]].astype(np.intp)


def _breaks(bodies: Bodies, rows: Rows) -> NDArray[np.bool_]:
    changed = np.diff([bodies.tracks.track[rows], bodies.shot[rows]]).any(axis=0)
    jumped = length(np.diff(bodies.centre[rows], axis=0)) > bodies.size[rows[1:]]
    return changed | jumped | (np.diff(bodies.step[rows]) > 1)


def _broken(bodies: Bodies, head: Rows, tail: Rows) -> bool:
    return bool(_breaks(bodies, np.concatenate([head[-1:], tail[:1]])).all())


def _closest_step(bodies: Bodies, one: Rows, other: Rows, since: int, until: int) -> int:
    """Where two unbroken tracks come nearest, which is where a tracker would swap them."""
    steps, mine, theirs = np.intersect1d(bodies.step[one], bodies.step[other], return_indices=True)
    between = (since < steps) & (steps <= until)
    distance = length(bodies.centre[one[mine]] - bodies.centre[other[theirs]])[between]
    return int(steps[between][distance.argmin()]) if between.any() else until
