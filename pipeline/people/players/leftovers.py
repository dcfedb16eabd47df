"""A second look at the people who were left over, now that what came after them is known too."""

import math
import statistics
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from pipeline.people.players.arrivals import walks_in
from pipeline.people.players.bodies import Bodies, Rows
from pipeline.people.players.evidence import (
    MARGIN,
    MEMORY,
    colours_apart,
    continuation_odds,
    first_sighting,
    last_sighting,
)
from pipeline.people.players.likeness import PlayerLikeness

# An old track may linger beside the new one, within both of these.
_MAX_OVERLAP_SECONDS = 1.0  # each time that one takes over from the other
_MAX_OVERLAP_SHARE = 0.1  # of the shorter
_HANDOVERS = 9  # that are weighed, spread over the recording; bounds the work
_ELIMINATION_ODDS = 4.0  # log odds for being the player whose absence one fills

# Someone who walks in again may be another person if all of these are exceeded.
_LONG_ABSENCE = 5.0  # seconds
_COLOUR_CHANGE = 0.14  # `appearance_distance`
_CHANGE_OVER_DRIFT = 1.5  # times the change within either stay


def merge_leftovers(
    bodies: Bodies,
    people: Sequence[Rows],
    likeness: PlayerLikeness,
    roster: int,
    apart: Collection[int] = (),
) -> tuple[list[Rows], list[int]]:
    """Merge each leftover person into the likelier one whom they clearly are.

    Gives the people at the same indices, with no rows for those merged away, and the first row of
    each merge that was made only because no one else was missing. `apart` are never merged away.
    """
    people = list(people)
    scores = [likeness.score(rows) if len(rows) else 0.0 for rows in people]
    hosts = list(apart)
    likely = [likeness.is_likely(rows) for rows in people]
    too_many = sum(plays or person in apart for person, plays in enumerate(likely)) - roster
    guessed = []
    for person in sorted(range(len(people)), key=lambda one: (-scores[one], -len(people[one]))):
        rows = people[person]
        if person in apart or not len(rows):
            continue
        spare = too_many > 0 and likely[person]
        choices = []
        for host in hosts[: 2 * roster]:
            if len(guest := _rows_free_in(bodies, rows, people[host])):
                odds = _handover_odds(bodies, guest, people[host])
                bonus = _ELIMINATION_ODDS * (spare and _fills_absence(bodies, guest, people[host]))
                choices.append((odds + bonus, odds, host, guest))
        choices.sort(key=lambda choice: -choice[0])
        runner_up = max(choices[1][0], 0) if len(choices) > 1 else 0
        if choices and choices[0][0] - runner_up >= MARGIN:
            _, odds, host, guest = choices[0]
            if odds < MARGIN:
                guessed.append(int(max(guest[0], people[host][0])))
            people[host], people[person] = merged(people[host], guest), rows[:0]
            too_many -= likely[person]
        elif scores[person]:
            hosts.append(person)
    return people, guessed


def split_lookalikes(
    bodies: Bodies, people: Sequence[Rows], likeness: PlayerLikeness, roster: int
) -> tuple[list[Rows], list[int]]:
    """With names left over, someone who came back looking a little different was someone else.

    Gives the people, and the indices of the new ones. Nothing changes unless the roster is then
    full, since one player who is never in view would explain a spare name as well.
    """
    people = list(people)
    likely = [person for person, rows in enumerate(people) if likeness.is_likely(rows)]
    spare = roster - len(likely)
    if spare <= 0 or bodies.tracks.appearance is None:
        return people, []
    returns = [
        (person, place)
        for person in likely
        for place in _changed_returns(bodies, people[person], likeness)
    ]
    if len(returns) != spare:
        return people, []
    for person, place in reversed(returns):
        people.append(people[person][place:])
        people[person] = people[person][:place]
    return people, list(range(len(people) - spare, len(people)))


def _changed_returns(bodies: Bodies, rows: Rows, likeness: PlayerLikeness) -> Iterator[int]:
    """Where someone walks in again, and looks more changed than they do within either stay."""
    places = np.flatnonzero(np.diff(bodies.step[rows]) > bodies.steps_in(_LONG_ABSENCE)) + 1
    stays = np.split(rows, places)
    for place, before, after in zip(places.tolist(), stays, stays[1:], strict=False):
        if likeness.is_likely(before) and likeness.is_likely(after) and walks_in(bodies, after):
            own = max(_drift(bodies, before[::-1]), _drift(bodies, after))
            change = colours_apart(last_sighting(bodies, before), first_sighting(bodies, after))
            if change > max(_CHANGE_OVER_DRIFT * own, _COLOUR_CHANGE):
                yield place


def _drift(bodies: Bodies, rows: Rows) -> float:
    rows = rows[: bodies.steps_in(MEMORY)]
    half = len(rows) // 2
    return colours_apart(
        first_sighting(bodies, rows[: max(half, 1)]), first_sighting(bodies, rows[half:])
    )


def merged(rows: Rows, others: Rows) -> Rows:
    return np.sort(np.concatenate([rows, others]), kind="stable")


def _rows_free_in(bodies: Bodies, rows: Rows, host: Rows) -> Rows:
    """The rows that `host` has room for; none if the two are seen together for long."""
    clash = bodies.clashes(rows, host)
    allowed = min(
        bodies.steps_in(_MAX_OVERLAP_SECONDS) * len(_stays(rows[~clash], host)),
        _MAX_OVERLAP_SHARE * min(len(rows), len(host)),
    )
    return rows[~clash] if clash.sum() <= allowed else rows[:0]


def _handover_odds(bodies: Bodies, rows: Rows, host: Rows) -> float:
    """The odds where `rows` take over from `host`, plus those where they hand back.

    It is the median over their stays. The first alone is a poor witness: it is the very one that
    was not recognised.
    """
    stays, odds = _stays(rows, host), []
    for stay in stays[:: math.ceil(len(stays) / _HANDOVERS)]:
        before, after = np.split(host, [np.searchsorted(host, stay[0])])
        odds.append(
            continuation_odds(bodies, before, stay) + continuation_odds(bodies, stay, after)
        )
    return statistics.median(odds)


def _stays(rows: Rows, host: Rows) -> list[Rows]:
    """`rows`, split wherever `host` is seen in between."""
    return np.split(rows, np.flatnonzero(np.diff(np.searchsorted(host, rows))) + 1)


def _fills_absence(bodies: Bodies, rows: Rows, host: Rows) -> bool:
    """Whether `rows` cover most of an absence from which `host` does not come back as they left."""
    before, after = np.split(host, [np.searchsorted(host, rows[0])])
    one_shot = len(before) and len(after) and bodies.shot[before[-1]] == bodies.shot[after[0]]
    if one_shot and continuation_odds(bodies, before, after) >= MARGIN:
        return False
    steps = np.concatenate([[-1], bodies.step[host], [bodies.tracks.steps]])
    absences = np.unique(np.searchsorted(steps, bodies.step[rows]))
    return bool(len(rows) >= (steps[absences] - steps[absences - 1] - 1).sum() / 2)
