"""How likely it is that someone who appears is someone who was seen before, as log odds."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.people.players.bodies import (
    Bodies,
    Rows,
    appearance_distance,
    length,
    mean_of_known,
    upper_median,
)


@dataclass(frozen=True)
class _Matching:
    """What every step of the matching shares."""

    margin: float = 1.0  # log odds by which a choice must beat the next best, or no name is given
    same_id: float = 0.8  # log odds; below the margin, as trackers hand old IDs to other people
    memory: float = 30.0  # seconds of a person that a comparison rests on


@dataclass(frozen=True)
class _Colours:
    """Distances are values of `appearance_distance`."""

    # At this distance a stranger is as likely as the same person. In four-people.mp4 one person
    # stays within 0.18 of themselves, and the two men in grey are 0.30 apart.
    even_distance: float = 0.25
    # Hair alone says little: its colours change with each turn of the head, and are alike in many
    # people. Colours count this much where less than `min_shown` of the body's regions show.
    hair_weight: float = 0.1
    min_shown: float = 0.6
    single_row_allowance: float = 0.06  # added to it; shrinks with the square root of the rows
    cut_allowance: float = 0.04  # added to it across a cut, where the light may differ
    odds_per_distance: float = 50.0
    rows_to_rule_out: int = 8  # with fewer, a mismatch counts for less: it may be a passing arm
    # What the place counts for beside colours. People change seats while they are out of view.
    place_weight_after_absence: float = 0.5
    place_weight_after_cut: float = 0.25
    absence: float = 1.5  # seconds


@dataclass(frozen=True)
class _Places:
    """Lengths are in body sizes, and spreads of size are log ratios."""

    resting_speed: float = 0.5  # a second; faster than this is walking
    seat_seconds: float = 3  # of rest, whose middle locates a seat
    seat_spread: float = 0.6  # how far a seated person leans
    walk_spread: float = 0.5  # how far someone is from where they were lost, at once
    walk_spread_per_second: float = 1.2
    room_area: float = 8.0  # over 2 pi: where strangers turn up, which a match is weighed against
    # The chances that someone who was lost is next seen in their seat, near by, or anywhere.
    same_seat_chance: float = 0.6
    nearby_chance: float = 0.4
    anywhere_chance: float = 0.08
    min_size_spread: float = 0.04  # of one person in one seat
    # Nobody takes over a seat within a moment, but a close head in profile can be half its size.
    any_size_at_once: float = 1.0
    moved_size_spread: float = 0.15  # added elsewhere, at another distance from the camera
    single_row_size_spread: float = 0.15  # added, over the number of rows that a size rests on


MATCHING = _Matching()
_COLOURS, _PLACES = _Colours(), _Places()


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
    rows = rows[: bodies.steps_in(MATCHING.memory)]
    rows = rows[bodies.view[rows] == bodies.view[first]]
    rest = rows[is_resting(bodies, rows)]
    rows = rest if len(rest) else rows
    seat = _seat(bodies, rest) if len(rest) else bodies.centre[first]
    size = upper_median(bodies.size[rows])
    # 1.5 times the median deviation estimates a standard deviation.
    spread = 1.5 * upper_median(np.abs(np.log(bodies.size[rows] / size)))
    spread += _PLACES.single_row_size_spread / len(rows)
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
        None if looks is None else mean_of_known(looks[rows]),
        looks is not None and bool(np.isfinite(looks[rows]).mean() < _COLOURS.min_shown),
        len(rows),
    )


def _seat(bodies: Bodies, rest: Rows) -> NDArray:
    """The middle of the first place of rest, however far someone leans from it at first."""
    start = upper_median(bodies.centre[rest[: bodies.steps_in(_PLACES.seat_seconds)]])
    near = rest[length(bodies.centre[rest] - start) < bodies.size[rest]]
    return upper_median(bodies.centre[near]) if len(near) else start


def is_resting(bodies: Bodies, rows: Rows) -> NDArray[np.bool_]:
    """Which of one person's rows are about where they are a second later, or at the end, before."""
    reach, places = min(bodies.steps_in(1), len(rows) // 2), np.arange(len(rows))
    others = rows[np.where(places + reach < len(rows), places + reach, places - reach)]
    moved = length(bodies.centre[others] - bodies.centre[rows]) / bodies.size[rows]
    return moved <= _PLACES.resting_speed * max(reach, 1) / bodies.tracks.fps


def colours_apart(before: Sighting, after: Sighting) -> float:
    """NaN without pixels."""
    if before.appearance is None or after.appearance is None:
        return math.nan
    return float(appearance_distance(before.appearance, after.appearance))


def same_seat(one: Sighting, other: Sighting) -> bool:
    return math.dist(one.seat, other.seat) < _PLACES.seat_spread * one.size


def same_person_odds(before: Sighting, after: Sighting) -> float:
    odds = MATCHING.same_id * (before.track == after.track)
    if before.view == after.view:
        odds += _place_odds(before, after)
    apart = colours_apart(before, after)
    if math.isnan(apart):
        return odds
    cut = before.shot != after.shot
    rows = min(before.rows, after.rows)
    limit = _COLOURS.even_distance + _COLOURS.single_row_allowance / math.sqrt(rows)
    limit += _COLOURS.cut_allowance * cut
    slope = _COLOURS.odds_per_distance
    if apart > limit:
        slope *= min(1, rows / _COLOURS.rows_to_rule_out)
    weight = 1.0
    if cut:
        weight = _COLOURS.place_weight_after_cut
    elif after.time - before.time > _COLOURS.absence:
        weight = _COLOURS.place_weight_after_absence
    trust = _COLOURS.hair_weight if before.is_close or after.is_close else 1.0
    return (1 - trust * (1 - weight)) * odds + trust * slope * (limit - apart)


def _place_odds(before: Sighting, after: Sighting) -> float:
    def bell(distance: float, spread: float, peak: float) -> float:
        return peak * math.exp(-((distance / spread) ** 2) / 2)

    size = math.sqrt(before.size * after.size)
    moved = math.dist(before.place, after.place) / size
    wander = _PLACES.walk_spread + _PLACES.walk_spread_per_second * (after.time - before.time)
    walked_on = bell(moved, wander, _PLACES.room_area / wander**2)
    from_seat = math.dist(before.seat, after.seat) / size
    sat_again = bell(from_seat, _PLACES.seat_spread, _PLACES.room_area / _PLACES.seat_spread**2)
    if before.shot == after.shot:
        sat_again *= bell(moved, 2 * wander, 1)  # there must have been time to get back

    # How much likelier this change of size is for one person than for two: a narrow bell for a
    # well-measured body, and a wide one for a body that has turned or moved.
    grown = math.log(after.size / before.size)
    tight = math.hypot(before.size_spread, after.size_spread, _PLACES.min_size_spread)
    loose = math.hypot(tight, _PLACES.moved_size_spread)
    in_seat = bell(grown, tight, 0.2 / tight) + bell(grown, 2 * loose, 0.03)
    if after.time - before.time <= _COLOURS.absence and (before.is_close or after.is_close):
        in_seat = max(in_seat, _PLACES.any_size_at_once)
    elsewhere = bell(grown, tight, 0.08 / tight) + bell(grown, loose, 0.15 / loose) + 0.01
    stayed = _PLACES.same_seat_chance * sat_again * in_seat
    left = (_PLACES.nearby_chance * walked_on + _PLACES.anywhere_chance) * elsewhere
    return math.log(stayed + left)


def continuation_odds(bodies: Bodies, earlier: Rows, later: Rows) -> float:
    """The log odds that `later` continues `earlier`, judged in a view that they share if any."""
    if not len(earlier) or not len(later):
        return 0.0
    if bodies.view[earlier[-1]] != bodies.view[later[0]]:
        shared = earlier[bodies.view[earlier] == bodies.view[later[0]]]
        earlier = shared if len(shared) else earlier
    return same_person_odds(last_sighting(bodies, earlier), first_sighting(bodies, later))
