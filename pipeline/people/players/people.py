"""Joining runs into people, in order of time. A run that fits no one clearly is someone new."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from pipeline.people.players.bodies import Bodies, Rows
from pipeline.people.players.evidence import (
    MARGIN,
    MEMORY,
    Sighting,
    first_sighting,
    last_sighting,
    same_person_odds,
    same_seat,
)

_IMPOSSIBLE = -1e6  # log odds


_LOOK_AHEAD = 24  # coming runs that may compete for the same people; bounds the work
_MIN_COMPETING = 1.5  # seconds; a shorter coming run is too uncertain to compete
_MIN_SEATED = 5.0  # seconds after which a newcomer counts as having taken a seat
_BARELY_KNOWN_ODDS = -1.5  # log odds of someone seen for a moment, beside those seen long
_DISPLACED_ODDS = -2.0  # log odds of someone in whose seat another has sat since
_SPARE_PEOPLE = 8  # remembered beyond twice the roster
_COMPARED_VIEWS = 8  # of a person's latest, when a run is in a view that is new to them


@dataclass(eq=False)
class _Candidate:
    runs: list[Rows] = field(default_factory=list)
    seconds: float = 0.0
    last_step: int = -1
    displaced: bool = False
    recent: dict[int, Rows] = field(default_factory=dict)  # per view
    last_seen: dict[int, Sighting] = field(default_factory=dict)  # per view, the latest last
    seen_with: set["_Candidate"] = field(default_factory=set)
    odds: dict[int, float] = field(default_factory=dict)  # per coming run

    def add_run(self, bodies: Bodies, run: Rows) -> None:
        view = int(bodies.view[run[0]])
        self.runs.append(run)
        self.seconds += bodies.seconds(run)
        self.last_step = int(bodies.step[run[-1]])
        rows = np.concatenate([self.recent.get(view, run[:0]), run])
        self.recent[view] = rows[-bodies.steps_in(MEMORY) :]
        self.last_seen.pop(view, None)
        self.last_seen[view] = last_sighting(bodies, self.recent[view])
        self.odds.clear()
        self.displaced = False

    def odds_for(self, number: int, sighting: Sighting) -> float:
        if number not in self.odds:
            views = list(self.last_seen.values())[-_COMPARED_VIEWS:]
            if sighting.view in self.last_seen:
                latest = views[-1:] if sighting.appearance is not None else []
                views = [self.last_seen[sighting.view], *latest]
            self.odds[number] = max(same_person_odds(last, sighting) for last in views)
        return self.odds[number]


def join_runs(bodies: Bodies, runs: list[Rows], roster: int) -> list[Rows]:
    spans = [(int(bodies.step[run[0]]), int(bodies.step[run[-1]])) for run in runs]
    start_of = cache(lambda number: first_sighting(bodies, runs[number]))
    everyone: list[_Candidate] = []
    remembered: list[_Candidate] = []
    for number, run in enumerate(runs):
        together = _competing_runs(spans, number, bodies.steps_in(_MIN_COMPETING))
        odds = np.full((len(together), len(remembered)), _IMPOSSIBLE)
        known = min(MEMORY, max((person.seconds for person in remembered), default=1))
        for column, person in enumerate(remembered):
            prior = _BARELY_KNOWN_ODDS * (1 - min(1, 2 * person.seconds / known))
            prior += _DISPLACED_ODDS * person.displaced
            for row, other in enumerate(together):
                if person.last_step < spans[other][0]:
                    odds[row, column] = prior + person.odds_for(other, start_of(other))

        chosen = _clear_choice(odds, remembered)
        if chosen is None:
            everyone.append(chosen := _Candidate())
            remembered.append(chosen)
        chosen.add_run(bodies, run)
        for person in remembered:
            if person is not chosen:
                _note_coincidence(chosen, person, start_of(number).view, spans[number][0])
        if len(remembered) > 2 * roster + _SPARE_PEOPLE:
            _forget_one(remembered, spans[number][0], bodies.steps_in(MEMORY))
    return [np.concatenate(person.runs) for person in everyone]


def _note_coincidence(newcomer: _Candidate, other: _Candidate, view: int, step: int) -> None:
    if other.last_step >= step:
        other.seen_with.add(newcomer)
        newcomer.seen_with.add(other)
    elif view in other.last_seen and (
        other in newcomer.seen_with or newcomer.seconds >= _MIN_SEATED
    ):
        other.displaced |= same_seat(other.last_seen[view], newcomer.last_seen[view])


def _competing_runs(spans: list[tuple[int, int]], number: int, brief: int) -> list[int]:
    """This run and coming ones that share a step with it and each other: all different people."""
    together = [number]
    first, last = spans[number]
    for other in range(number + 1, min(number + _LOOK_AHEAD, len(spans))):
        start, end = spans[other]
        if start > last:
            break
        if start == first or end - start >= brief:
            together.append(other)
            last = min(last, end)
    return together


def _clear_choice(odds: NDArray, people: list[_Candidate]) -> _Candidate | None:
    """Who the first run is, if the best way to share out all the runs depends on it."""
    best, column = _best_assignment(odds)
    if column >= len(people):
        return None
    chosen = people[column]
    # Someone never seen beside the chosen one may be the same person, and so is no rival.
    odds[0, [person not in chosen.seen_with for person in people]] = _IMPOSSIBLE
    return chosen if best - _best_assignment(odds)[0] >= MARGIN else None


def _best_assignment(odds: NDArray) -> tuple[float, int]:
    with_strangers = np.hstack([odds, np.zeros((len(odds), len(odds)))])
    rows, columns = linear_sum_assignment(with_strangers, maximize=True)
    return float(with_strangers[rows, columns].sum()), int(columns[0])


def _forget_one(people: list[_Candidate], step: int, memory: int) -> None:
    """Keeps the work per run bounded, however many people pass by."""
    if gone := [person for person in people if person.last_step < step]:
        people.remove(min(gone, key=lambda one: one.seconds / (memory + step - one.last_step)))
