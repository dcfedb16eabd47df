"""A second look at the people who were left over, now that what came after them is known too."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from pipeline.people.players.bodies import Bodies, Rows
from pipeline.people.players.cast import Merit, walks_in
from pipeline.people.players.evidence import MARGIN, MEMORY, arriving, goes_on, leaving, looks_apart

_HANDOVER = 1.0  # seconds for which an old track may linger beside the new one
_LONG_ABSENCE = 5.0  # seconds
_NOTICEABLE, _CLEARLY = 0.14, 1.5  # a `look_distance`; times the drift within one stay
_BY_ELIMINATION = 4.0  # log odds for being the player whose absence one fills


def reunite(
    bodies: Bodies,
    people: Sequence[Rows],
    merit: Merit,
    roster: int,
    apart: Collection[int] = (),
) -> tuple[list[Rows], list[int]]:
    """People in the same places, emptied where they became part of another; and, for each who
    was placed only because no one else was missing, their first row. Those in `apart` remain."""
    people = list(people)
    worth = [merit.of(rows) if len(rows) else 0.0 for rows in people]
    hosts = list(apart)
    likely = [merit.is_likely(rows) for rows in people]
    too_many = sum(plays or person in apart for person, plays in enumerate(likely)) - roster
    guessed = []
    for person in sorted(range(len(people)), key=lambda one: (-worth[one], -len(people[one]))):
        rows = people[person]
        if person in apart or not len(rows):
            continue
        spare = too_many > 0 and likely[person]
        choices = []
        for host in hosts[: 2 * roster]:
            if len(guest := _beside(bodies, rows, people[host])):
                odds = _fit(bodies, guest, people[host])
                bonus = _BY_ELIMINATION * (spare and _fills_absence(bodies, guest, people[host]))
                choices.append((odds + bonus, odds, host, guest))
        choices.sort(key=lambda choice: -choice[0])
        runner_up = max(choices[1][0], 0) if len(choices) > 1 else 0
        if choices and choices[0][0] - runner_up >= MARGIN:
            _, odds, host, guest = choices[0]
            if odds < MARGIN:
                guessed.append(int(max(guest[0], people[host][0])))
            people[host], people[person] = merged(people[host], guest), rows[:0]
            too_many -= likely[person]
        elif worth[person]:
            hosts.append(person)
    return people, guessed


def part(
    bodies: Bodies, people: Sequence[Rows], merit: Merit, roster: int
) -> tuple[list[Rows], list[int]]:
    """With names left over, someone who came back looking a little different was someone else.

    Gives the people, and the places of the new ones. Nothing changes unless the roster is then
    full, since one player who is never in view would explain a spare name as well.
    """
    people = list(people)
    likely = [person for person, rows in enumerate(people) if merit.is_likely(rows)]
    spare = roster - len(likely)
    if spare <= 0 or bodies.tracks.appearance is None:
        return people, []
    returns = [
        (person, place)
        for person in likely
        for place in _changed_returns(bodies, people[person], merit)
    ]
    if len(returns) != spare:
        return people, []
    for person, place in reversed(returns):
        people.append(people[person][place:])
        people[person] = people[person][:place]
    return people, list(range(len(people) - spare, len(people)))


def _changed_returns(bodies: Bodies, rows: Rows, merit: Merit) -> Iterator[int]:
    """Where someone walks in again, and looks more changed than they do within either stay."""
    places = np.flatnonzero(np.diff(bodies.step[rows]) > bodies.steps_in(_LONG_ABSENCE)) + 1
    stays = np.split(rows, places)
    for place, before, after in zip(places.tolist(), stays, stays[1:], strict=False):
        if merit.is_likely(before) and merit.is_likely(after) and walks_in(bodies, after):
            own = max(_drift(bodies, before[::-1]), _drift(bodies, after))
            change = looks_apart(leaving(bodies, before), arriving(bodies, after))
            if change > max(_CLEARLY * own, _NOTICEABLE):
                yield place


def _drift(bodies: Bodies, rows: Rows) -> float:
    rows = rows[: bodies.steps_in(MEMORY)]
    half = len(rows) // 2
    return looks_apart(arriving(bodies, rows[: max(half, 1)]), arriving(bodies, rows[half:]))


def merged(rows: Rows, others: Rows) -> Rows:
    return np.sort(np.concatenate([rows, others]), kind="stable")


def _beside(bodies: Bodies, rows: Rows, host: Rows) -> Rows:
    """The rows that `host` has room for; none if the two are seen together for long."""
    clash = bodies.clashes(rows, host)
    allowed = min(bodies.steps_in(_HANDOVER), 0.1 * min(len(rows), len(host)))
    return rows[~clash] if clash.sum() <= allowed else rows[:0]


def _fit(bodies: Bodies, rows: Rows, host: Rows) -> float:
    """The odds where `rows` first take over from `host`, plus those where they first hand back."""
    before, after = np.split(host, [np.searchsorted(host, rows[0])])
    stay = rows[: np.searchsorted(rows, after[0])] if len(after) else rows
    return goes_on(bodies, before, stay) + goes_on(bodies, stay, after)


def _fills_absence(bodies: Bodies, rows: Rows, host: Rows) -> bool:
    """Whether `rows` cover most of an absence from which `host` does not come back as they left."""
    before, after = np.split(host, [np.searchsorted(host, rows[0])])
    one_shot = len(before) and len(after) and bodies.shot[before[-1]] == bodies.shot[after[0]]
    if one_shot and goes_on(bodies, before, after) >= MARGIN:
        return False
    steps = np.concatenate([[-1], bodies.step[host], [bodies.tracks.steps]])
    absences = np.unique(np.searchsorted(steps, bodies.step[rows]))
    return bool(len(rows) >= (steps[absences] - steps[absences - 1] - 1).sum() / 2)
