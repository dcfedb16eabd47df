"""How likely it is that someone who appears is someone who was seen before, as log odds."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.base.geometry import known_mean, length
from pipeline.people.players.bodies import Bodies, Rows, appearance_distance, upper_median

MARGIN = 1.0  # log odds by which a choice must beat the next best, or no name is given
SAME_ID_ODDS = 0.8  # log odds; below the margin, as trackers hand old IDs to other people
MEMORY = 30.0  # seconds of a person that a comparison rests on


# Colours. Distances are values of `appearance_distance`.

# At this distance a stranger is as likely as the same person. In four-people.mp4 one person
# stays within 0.18 of themselves, and the two men in grey are 0.30 apart.
_EVEN_DISTANCE = 0.25
# Hair alone says little: its colours change with each turn of the head, and are alike in many
# people. Colours count this much where less than `_MIN_SHOWN` of the body's regions show.
_HAIR_WEIGHT = 0.1
_MIN_SHOWN = 0.6
_SINGLE_ROW_ALLOWANCE = 0.06  # added to that distance, divided by the root of the row count
_CUT_ALLOWANCE = 0.04  # added to that distance across a cut, where the light may differ
_ODDS_PER_DISTANCE = 50.0
_ROWS_TO_RULE_OUT = 8  # with fewer, a mismatch counts for less: it may be a passing arm
# What the place counts for beside colours. People change seats while they are out of view.
_PLACE_WEIGHT_AFTER_ABSENCE = 0.5
_PLACE_WEIGHT_AFTER_CUT = 0.25
_ABSENCE = 1.5  # seconds


# Places. Lengths are in body sizes, and spreads of size are log ratios.

_RESTING_SPEED = 0.5  # a second; faster than this is walking
_SEAT_SECONDS = 3  # of rest, whose middle locates a seat
_SEAT_SPREAD = 0.6  # how far a seated person leans
_WALK_SPREAD = 0.5  # how far someone is from where they were lost, at once
_WALK_SPREAD_PER_SECOND = 1.2
_ROOM_AREA = 8.0  # over 2 pi: where strangers turn up, which a match is weighed against
# The chances that someone who was lost is next seen in their seat, near by, or anywhere.
_SAME_SEAT_CHANCE = 0.6
_NEARBY_CHANCE = 0.4
_ANYWHERE_CHANCE = 0.08
_MIN_SIZE_SPREAD = 0.04  # of one person in one seat
# Nobody takes over a seat within a moment, but a close head in profile can be half its size.
_ANY_SIZE_AT_ONCE = 1.0
_MOVED_SIZE_SPREAD = 0.15  # added elsewhere, at another distance from the camera
_SINGLE_ROW_SIZE_SPREAD = 0.15  # added, over the number of rows that a size rests on


@dataclass(frozen=True)
class Sighting:
    """Someone as they were last seen, or first seen."""

    time: float
    track: int
    shot: int
    view: int
    place: tuple[float, float]
    seat: tuple[float, float]  # the nearest place in time at which they rested
    size: float
    size_spread: float  # of its logarithm
    appearance: NDArray | None
    is_close: bool  # the picture shows little but the head
    rows: int  # that `size` and `appearance` rest on


def last_sighting(bodies: Bodies, rows: Rows) -> Sighting:
    return first_sighting(bodies, rows[::-1])


def first_sighting(bodies: Bodies, rows: Rows) -> Sighting:
    first = rows[0]
    rows = rows[: bodies.steps_in(MEMORY)]
    rows = rows[bodies.view[rows] == bodies.view[first]]
    rest = rows[is_resting(bodies, rows)]
    rows = rest if len(rest) else rows
    seat = _seat(bodies, rest) if len(rest) else bodies.centre[first]
    size = upper_median(bodies.size[rows])
    # 1.5 times the median deviation estimates a standard deviation.
    spread = 1.5 * upper_median(np.abs(np.log(bodies.size[rows] / size)))
    spread += _SINGLE_ROW_SIZE_SPREAD / len(rows)
    looks = bodies.tracks.appearance
    return Sighting(
        bodies.time(first),
        int(bodies.tracks.track[first]),
        int(bodies.shot[first]),
        int(bodies.view[first]),
        tuple(bodies.centre[first].tolist()),
        tuple(seat.tolist()),
        float(size),
        float(spread),
        None if looks is None else known_mean(looks[rows], axis=0),
        looks is not None and bool(np.isfinite(looks[rows]).mean() < _MIN_SHOWN),
        len(rows),
    )


def _seat(bodies: Bodies, rest: Rows) -> NDArray:
    """The middle of the first place of rest, however far someone leans from it at first."""
    start = upper_median(bodies.centre[rest[: bodies.steps_in(_SEAT_SECONDS)]])
    near = rest[length(bodies.centre[rest] - start) < bodies.size[rest]]
    return upper_median(bodies.centre[near]) if len(near) else start


def is_resting(bodies: Bodies, rows: Rows) -> NDArray[np.bool_]:
    """Which of one person's rows are about where they are a second later, or at the end, before."""
    reach, places = min(bodies.steps_in(1), len(rows) // 2), np.arange(len(rows))
    others = rows[np.where(places + reach < len(rows), places + reach, places - reach)]
    moved = length(bodies.centre[others] - bodies.centre[rows]) / bodies.size[rows]
    return moved <= _RESTING_SPEED * max(reach, 1) / bodies.tracks.fps


def colours_apart(before: Sighting, after: Sighting) -> float:
    """NaN without pixels."""
    if before.appearance is None or after.appearance is None:
        return math.nan
    return float(appearance_distance(before.appearance, after.appearance))


def same_seat(one: Sighting, other: Sighting) -> bool:
    return math.dist(one.seat, other.seat) < _SEAT_SPREAD * one.size


def same_person_odds(before: Sighting, after: Sighting) -> float:
    odds = SAME_ID_ODDS * (before.track == after.track)
    if before.view == after.view:
        odds += _place_odds(before, after)
    apart = colours_apart(before, after)
    if math.isnan(apart):
        return odds
    cut = before.shot != after.shot
    rows = min(before.rows, after.rows)
    limit = _EVEN_DISTANCE + _SINGLE_ROW_ALLOWANCE / math.sqrt(rows)
    limit += _CUT_ALLOWANCE * cut
    slope = _ODDS_PER_DISTANCE
    if apart > limit:
        slope *= min(1, rows / _ROWS_TO_RULE_OUT)
    weight = 1.0
    if cut:
        weight = _PLACE_WEIGHT_AFTER_CUT
    elif after.time - before.time > _ABSENCE:
        weight = _PLACE_WEIGHT_AFTER_ABSENCE
    trust = _HAIR_WEIGHT if before.is_close or after.is_close else 1.0
    return (1 - trust * (1 - weight)) * odds + trust * slope * (limit - apart)


def _place_odds(before: Sighting, after: Sighting) -> float:
    def bell(distance: float, spread: float, peak: float) -> float:
        return peak * math.exp(-((distance / spread) ** 2) / 2)

    size = math.sqrt(before.size * after.size)
    moved = math.dist(before.place, after.place) / size
    wander = _WALK_SPREAD + _WALK_SPREAD_PER_SECOND * (after.time - before.time)
    walked_on = bell(moved, wander, _ROOM_AREA / wander**2)
    from_seat = math.dist(before.seat, after.seat) / size
    sat_again = bell(from_seat, _SEAT_SPREAD, _ROOM_AREA / _SEAT_SPREAD**2)
    if before.shot == after.shot:
        sat_again *= bell(moved, 2 * wander, 1)  # there must have been time to get back

    # How much likelier this change of size is for one person than for two: a narrow bell for a
    # well-measured body, and a wide one for a body that has turned or moved.
    grown = math.log(after.size / before.size)
    tight = math.hypot(before.size_spread, after.size_spread, _MIN_SIZE_SPREAD)
    loose = math.hypot(tight, _MOVED_SIZE_SPREAD)
    in_seat = bell(grown, tight, 0.2 / tight) + bell(grown, 2 * loose, 0.03)
    if after.time - before.time <= _ABSENCE and (before.is_close or after.is_close):
        in_seat = max(in_seat, _ANY_SIZE_AT_ONCE)
    elsewhere = bell(grown, tight, 0.08 / tight) + bell(grown, loose, 0.15 / loose) + 0.01
    stayed = _SAME_SEAT_CHANCE * sat_again * in_seat
    left = (_NEARBY_CHANCE * walked_on + _ANYWHERE_CHANCE) * elsewhere
    return math.log(stayed + left)


def continuation_odds(bodies: Bodies, earlier: Rows, later: Rows) -> float:
    """The log odds that `later` continues `earlier`, judged in a view that they share if any."""
    if not len(earlier) or not len(later):
        return 0.0
    if bodies.view[earlier[-1]] != bodies.view[later[0]]:
        shared = earlier[bodies.view[earlier] == bodies.view[later[0]]]
        earlier = shared if len(shared) else earlier
    return same_person_odds(last_sighting(bodies, earlier), first_sighting(bodies, later))
