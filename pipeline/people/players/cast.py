"""Which people are the players, and in what order."""

import statistics
from collections.abc import Mapping, Sequence

import numpy as np

from pipeline.base.skeleton import UPPER_BODY, indices
from pipeline.people.players.bodies import Bodies, Rows, length, mean_of_known, middle
from pipeline.people.players.evidence import MEMORY, goes_on, resting

OPENING = 2.0  # seconds within which people count as first seen together

_SMALL = 0.5  # of the usual size in their shot
_FROZEN = 0.2  # of the usual movement
_LIVELY = 0.12  # sizes; the usual movement is taken to be no more than this
_LAST_RESORT = 1e-4
_FAINT = 0.5  # of the usual confidence
_BRIEF = ((0, 10, 50, 500), (0, 1.5, 2, 20))  # seconds with anyone in view, and a glimpse in them
_WALKING = 0.25  # what a step on the move counts for, beside one at rest
_SAMPLED = 400  # rows of a person whose movement is measured
_SOMEONE_ELSE = -4.0


class Merit:
    """How much like a player someone is: long in view, settled, large, clearly seen and alive."""

    def __init__(self, bodies: Bodies, people: Sequence[Rows], roster: int) -> None:
        self._bodies = bodies
        order = np.lexsort((-bodies.size, bodies.step))
        rank = np.arange(len(order)) - np.searchsorted(bodies.step, bodies.step)
        largest = order[rank < roster]
        self._size = bodies.size.copy()
        for rows in np.split(largest, np.flatnonzero(np.diff(bodies.shot[largest])) + 1):
            shot = bodies.shot[rows[0]]
            self._size[slice(*np.searchsorted(bodies.shot, [shot, shot + 1]))] /= middle(
                bodies.size[rows]
            )
        self._confidence = max(float(middle(bodies.confidence[largest])), 1e-6)
        self._occupied = len(np.unique(bodies.step)) / bodies.tracks.fps
        main = sorted(people, key=lambda rows: -self._size[rows].clip(max=1).sum())[:roster]
        self._movement = min(_LIVELY, statistics.median_low(map(self._moves, main)))

    def of(self, rows: Rows) -> float:
        """Seconds as a player; 0 for a small poster, a stray detection or a glimpse."""
        bodies = self._bodies
        seconds = bodies.seconds(rows)
        if seconds < np.interp(self._occupied, *_BRIEF):
            return 0.0
        size = min(1.0, float(middle(self._size[rows])))
        clear = min(1.0, float(middle(bodies.confidence[rows])) / self._confidence)
        alive = self._alive(rows)
        # Someone far from the camera is small too, but stays, and moves as the others do.
        distant = seconds > self._occupied / 2 and alive > 0.7 and clear > 0.8
        if clear < _FAINT or (size < _SMALL and not distant):
            return 0.0
        settled = max(_WALKING, resting(bodies, rows).mean())
        return float(
            seconds * settled * size**2 * clear * (alive if alive >= _FROZEN else _LAST_RESORT)
        )

    def is_likely(self, rows: Rows) -> bool:
        return self.of(rows) > 0 and not self.is_frozen(rows)

    def is_frozen(self, rows: Rows) -> bool:
        """A life-size poster, or a very still player: named only if a name is left over."""
        return self._alive(rows) < _FROZEN

    def _alive(self, rows: Rows) -> float:
        return min(1.0, self._moves(rows) / self._movement) if self._movement else 1.0

    def _moves(self, rows: Rows) -> float:
        """How far the upper body gets in a few seconds when it is fairly active, in sizes."""
        bodies = self._bodies
        lag = min(bodies.steps_in(4), len(rows) // 2)
        pairs = np.array([rows[: len(rows) - lag], rows[lag:]])[:, :: 1 + len(rows) // _SAMPLED]
        pairs = pairs[:, bodies.shot[pairs[0]] == bodies.shot[pairs[1]]]
        before, after = bodies.tracks.keypoints[pairs][:, :, indices(*UPPER_BODY), :2]
        moved = mean_of_known(length(after - before), axis=1) / bodies.size[pairs[0]]
        moved = np.sort(moved[np.isfinite(moved)])
        return float(moved[int(0.8 * len(moved))]) if lag and len(moved) else _LIVELY


def name_people(
    bodies: Bodies, people: Sequence[Rows], merit: Merit, roster: int, pinned: Mapping[int, int]
) -> dict[int, int]:
    """From Player# to a place in `people`, given those that anchors have `pinned` the same way."""
    worth = {
        person: merit.of(rows)
        for person, rows in enumerate(people)
        if len(rows) and person not in pinned.values()
    }
    ranked = sorted((person for person in worth if worth[person]), key=lambda one: -worth[one])
    free = [player for player in range(roster) if player not in pinned]
    chosen, passed_over = ranked[: len(free)], ranked[len(free) :]
    for place, person in enumerate(chosen):
        # The roster tells who is seen first. Whoever may have taken over later stays unnamed.
        for earlier in passed_over:
            rows, later = people[earlier], people[person]
            long_enough = worth[earlier] >= min(0.1 * worth[person], MEMORY)
            if long_enough and _may_have_become(bodies, rows, later, roster):
                chosen[place] = person = earlier
        passed_over = [other for other in passed_over if other != person]
    ordered = [person for group in arrivals(bodies, people, chosen) for person in group]
    return dict(pinned) | dict(zip(free, ordered, strict=False))


def _may_have_become(bodies: Bodies, earlier: Rows, later: Rows, roster: int) -> bool:
    def company(rows: Rows) -> int:
        return min(roster, int(middle(np.bincount(bodies.step)[bodies.step[rows]])))

    # A presenter who is seen alone before the game is not one of the table.
    if earlier[-1] > later[0] or company(earlier) < company(later):
        return False
    cut = bodies.shot[earlier[-1]] != bodies.shot[later[0]]
    return bool(cut or goes_on(bodies, earlier, later) > _SOMEONE_ELSE)


def arrivals(bodies: Bodies, people: Sequence[Rows], chosen: Sequence[int]) -> list[list[int]]:
    """Groups of people who are first seen together, in order of time, each from left to right."""
    waiting = sorted(chosen, key=lambda person: people[person][0])
    groups = []
    while waiting:
        first = people[waiting[0]]
        group = [one for one in waiting if _there_with(bodies, people[one], first)]
        waiting = [one for one in waiting if one not in group]
        groups.append(sorted(group, key=lambda one: first_x(bodies, people[one])))
    return groups


def first_x(bodies: Bodies, rows: Rows) -> float:
    return float(middle(bodies.centre[rows[: bodies.steps_in(0.4)], 0]))


def walks_in(bodies: Bodies, rows: Rows) -> bool:
    return not resting(bodies, rows[: bodies.steps_in(OPENING)])[0]


def _there_with(bodies: Bodies, rows: Rows, first: Rows) -> bool:
    """Someone found a little late was probably there already, unless they are walking in."""
    delay = bodies.time(rows[0]) - bodies.time(first[0])
    grace = min(OPENING, bodies.tracks.steps / bodies.tracks.fps / 4)
    if bodies.step[rows[0]] > bodies.step[first[-1]]:
        return False
    return delay <= (min(0.5, grace) if walks_in(bodies, rows) else grace)
