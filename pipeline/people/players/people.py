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
    Edge,
    arriving,
    leaving,
    same_person,
    same_seat,
)

_NEVER = -1e6
_LOOK_AHEAD = 24  # runs
_BRIEF, _SETTLED = 1.5, 5.0  # seconds
_BARELY_KNOWN = -1.5  # log odds against someone seen for a moment, beside those seen for long
_DISPLACED = -2.0  # log odds against someone in whose seat another has sat since
_SPARE_PEOPLE = 8  # remembered beyond twice the roster


@dataclass(eq=False)
class _Person:
    runs: list[Rows] = field(default_factory=list)
    seconds: float = 0.0
    last_step: int = -1
    displaced: bool = False
    recent: dict[int, Rows] = field(default_factory=dict)  # per view
    edges: dict[int, Edge] = field(default_factory=dict)  # per view, the latest last
    seen_with: set["_Person"] = field(default_factory=set)
    odds: dict[int, float] = field(default_factory=dict)  # per coming run

    def take(self, bodies: Bodies, run: Rows) -> None:
        view = int(bodies.view[run[0]])
        self.runs.append(run)
        self.seconds += bodies.seconds(run)
        self.last_step = int(bodies.step[run[-1]])
        rows = np.concatenate([self.recent.get(view, run[:0]), run])
        self.recent[view] = rows[-bodies.steps_in(MEMORY) :]
        self.edges.pop(view, None)
        self.edges[view] = leaving(bodies, self.recent[view])
        self.odds.clear()
        self.displaced = False

    def odds_for(self, number: int, edge: Edge) -> float:
        if number not in self.odds:
            views = list(self.edges.values())[-_SPARE_PEOPLE:]
            if edge.view in self.edges:
                views = (
                    [self.edges[edge.view], views[-1]]
                    if edge.look is not None
                    else [self.edges[edge.view]]
                )
            self.odds[number] = max(same_person(last, edge) for last in views)
        return self.odds[number]


def join_runs(bodies: Bodies, runs: list[Rows], roster: int) -> list[Rows]:
    spans = [(int(bodies.step[run[0]]), int(bodies.step[run[-1]])) for run in runs]
    edge_of = cache(lambda number: arriving(bodies, runs[number]))
    everyone: list[_Person] = []
    remembered: list[_Person] = []
    for number, run in enumerate(runs):
        together = _together(spans, number, bodies.steps_in(_BRIEF))
        odds = np.full((len(together), len(remembered)), _NEVER)
        known = min(MEMORY, max((person.seconds for person in remembered), default=1))
        for column, person in enumerate(remembered):
            prior = _BARELY_KNOWN * (1 - min(1, 2 * person.seconds / known))
            prior += _DISPLACED * person.displaced
            for row, other in enumerate(together):
                if person.last_step < spans[other][0]:
                    odds[row, column] = prior + person.odds_for(other, edge_of(other))

        chosen = _clear_choice(odds, remembered)
        if chosen is None:
            everyone.append(chosen := _Person())
            remembered.append(chosen)
        chosen.take(bodies, run)
        for person in remembered:
            if person is not chosen:
                _meet(chosen, person, edge_of(number).view, spans[number][0])
        if len(remembered) > 2 * roster + _SPARE_PEOPLE:
            _forget_one(remembered, spans[number][0], bodies.steps_in(MEMORY))
    return [np.concatenate(person.runs) for person in everyone]


def _meet(newcomer: _Person, other: _Person, view: int, step: int) -> None:
    if other.last_step >= step:
        other.seen_with.add(newcomer)
        newcomer.seen_with.add(other)
    elif view in other.edges and (other in newcomer.seen_with or newcomer.seconds >= _SETTLED):
        other.displaced |= same_seat(other.edges[view], newcomer.edges[view])


def _together(spans: list[tuple[int, int]], number: int, brief: int) -> list[int]:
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


def _clear_choice(odds: NDArray, people: list[_Person]) -> _Person | None:
    """Who the first run is, if the best way to share out all the runs depends on it."""
    best, column = _share_out(odds)
    if column >= len(people):
        return None
    chosen = people[column]
    # Someone never seen beside the chosen one may be the same person, and so is no rival.
    odds[0, [person not in chosen.seen_with for person in people]] = _NEVER
    return chosen if best - _share_out(odds)[0] >= MARGIN else None


def _share_out(odds: NDArray) -> tuple[float, int]:
    with_strangers = np.hstack([odds, np.zeros((len(odds), len(odds)))])
    rows, columns = linear_sum_assignment(with_strangers, maximize=True)
    return float(with_strangers[rows, columns].sum()), int(columns[0])


def _forget_one(people: list[_Person], step: int, memory: int) -> None:
    """Keeps the work per run bounded, however many people pass by."""
    if gone := [person for person in people if person.last_step < step]:
        people.remove(min(gone, key=lambda one: one.seconds / (memory + step - one.last_step)))
