"""How likely it is that someone who appears is someone who was seen before, as log odds."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.people.players.bodies import (
    Bodies,
    Rows,
    length,
    look_distance,
    mean_of_known,
    middle,
)

MARGIN = 1.0  # by which a choice must beat the next best; below it, no name is given
SAME_ID = 0.8  # less than the margin, because trackers hand old IDs to other people
MEMORY = 30.0  # seconds of a person that a comparison rests on

# The `look_distance` at which a stranger is as likely as the same person. In four-people.mp4 one
# person stays within 0.18 of themselves, and the two men in grey are 0.30 apart.
_OTHER_LOOK = 0.25
_GLIMPSE, _OTHER_LIGHT = 0.06, 0.04  # added for a single row, and across a cut
_LOOK_SLOPE = 50.0
_FULL_LOOK = 8  # rows
_MOMENT = 1.5  # seconds
_MOVED = 0.08  # odds for turning up far from where one was
_ROOM = 8.0  # about the area in which strangers turn up, in square sizes, over 2 pi
_SEAT_SPREAD = 0.6  # sizes
_RESTING = 0.5  # sizes a second


@dataclass(frozen=True)
class Edge:
    """Someone as they were last seen, or first seen."""

    time: float
    track: int
    shot: int
    view: int
    place: tuple[float, float]
    seat: tuple[float, float]  # the nearest place in time at which they rested
    size: float
    size_spread: float  # of its logarithm
    look: NDArray | None
    rows: int  # that `size` and `look` rest on


def leaving(bodies: Bodies, rows: Rows) -> Edge:
    return arriving(bodies, rows[::-1])


def arriving(bodies: Bodies, rows: Rows) -> Edge:
    first = rows[0]
    rows = rows[: bodies.steps_in(MEMORY)]
    rows = rows[bodies.view[rows] == bodies.view[first]]
    rest = rows[resting(bodies, rows)]
    rows = rest if len(rest) else rows
    seat = _seat(bodies, rest) if len(rest) else bodies.centre[first]
    size = middle(bodies.size[rows])
    # A few rows say little about how much a size varies.
    spread = 1.5 * middle(np.abs(np.log(bodies.size[rows] / size))) + 0.15 / len(rows)
    looks = bodies.tracks.appearance
    return Edge(
        bodies.time(first),
        int(bodies.tracks.track[first]),
        int(bodies.shot[first]),
        int(bodies.view[first]),
        tuple(bodies.centre[first].tolist()),
        tuple(seat.tolist()),
        float(size),
        float(spread),
        None if looks is None else mean_of_known(looks[rows]),
        len(rows),
    )


def _seat(bodies: Bodies, rest: Rows) -> NDArray:
    """The middle of the first place of rest, however far someone leans from it at first."""
    start = middle(bodies.centre[rest[: bodies.steps_in(3)]])
    near = rest[length(bodies.centre[rest] - start) < bodies.size[rest]]
    return middle(bodies.centre[near]) if len(near) else start


def resting(bodies: Bodies, rows: Rows) -> NDArray[np.bool_]:
    """Which of one person's rows are about where they are a second further on."""
    reach = min(bodies.steps_in(1), len(rows) - 1)
    places = np.arange(len(rows))
    others = rows[np.minimum(places + reach, len(rows) - 1)]
    others[len(rows) - reach :] = rows[len(rows) - 1 - reach]
    moved = length(bodies.centre[others] - bodies.centre[rows]) / bodies.size[rows]
    return moved <= _RESTING * max(reach, 1) / bodies.tracks.fps


def looks_apart(before: Edge, after: Edge) -> float:
    """NaN without pixels."""
    if before.look is None or after.look is None:
        return math.nan
    return float(look_distance(before.look, after.look))


def same_seat(one: Edge, other: Edge) -> bool:
    return math.dist(one.seat, other.seat) < _SEAT_SPREAD * one.size


def same_person(before: Edge, after: Edge) -> float:
    odds = SAME_ID * (before.track == after.track)
    if before.view == after.view:
        odds += _place_odds(before, after)
    apart = looks_apart(before, after)
    if math.isnan(apart):
        return odds
    cut = before.shot != after.shot
    rows = min(before.rows, after.rows)
    limit = _OTHER_LOOK + _GLIMPSE / math.sqrt(rows) + _OTHER_LIGHT * cut
    slope = _LOOK_SLOPE
    if apart > limit:
        slope *= min(1, rows / _FULL_LOOK)  # an arm before the chest spoils a glimpse
    # Where appearance can tell, a seat counts for less after an absence, and little after a cut.
    weight = 0.25 if cut else 0.5 if after.time - before.time > _MOMENT else 1
    return weight * odds + slope * (limit - apart)


def _place_odds(before: Edge, after: Edge) -> float:
    def bell(distance: float, spread: float, room: float) -> float:
        return room * math.exp(-((distance / spread) ** 2) / 2)

    size = math.sqrt(before.size * after.size)
    moved = math.dist(before.place, after.place) / size
    wander = 0.5 + 1.2 * (after.time - before.time)
    walked_on = bell(moved, wander, _ROOM / wander**2)
    from_seat = math.dist(before.seat, after.seat) / size
    sat_again = bell(from_seat, _SEAT_SPREAD, _ROOM / _SEAT_SPREAD**2)
    if before.shot == after.shot:
        sat_again *= bell(moved, 2 * wander, 1)  # there must have been time to get back

    # Size holds in one seat, but changes with the distance from the camera.
    grown = math.log(after.size / before.size)
    tight = math.hypot(before.size_spread, after.size_spread, 0.04)
    loose = math.hypot(tight, 0.15)
    in_seat = bell(grown, tight, 0.2 / tight) + bell(grown, 2 * loose, 0.03)
    elsewhere = bell(grown, tight, 0.08 / tight) + bell(grown, loose, 0.15 / loose) + 0.01
    return math.log(0.6 * sat_again * in_seat + (0.4 * walked_on + _MOVED) * elsewhere)


def goes_on(bodies: Bodies, earlier: Rows, later: Rows) -> float:
    """The odds that `later` goes on from `earlier`, judged in a view that they share if any."""
    if not len(earlier) or not len(later):
        return 0.0
    if bodies.view[earlier[-1]] != bodies.view[later[0]]:
        shared = earlier[bodies.view[earlier] == bodies.view[later[0]]]
        earlier = shared if len(shared) else earlier
    return same_person(leaving(bodies, earlier), arriving(bodies, later))
