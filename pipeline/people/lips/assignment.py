"""One assignment of speakers to bodies for a whole recording, and how sure each part of it is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from pipeline.people.lips.table import Mouth

# Added to a movement before its logarithm is taken: about what the mesh gives for a shut mouth.
_STILL = 0.005
_SPEAKING = math.log(2)  # a speaker's mouth is expected to move twice as much as when listening
# The spread of log movements is the recording's own, drawn towards this as by so many stretches.
_USUAL_SPREAD, _USUAL_SPREAD_WEIGHT = 0.5, 6
# Odds against the best assignment that gives the speaker another body, or none.
_SURE = math.log(100)
_FORBIDDEN = -1e9


@dataclass(frozen=True)
class Match:
    body: int
    sure: bool
    ratio: float  # how much more that mouth moves while the speaker talks than while others do
    stretches: int  # of the speaker's, that show that mouth


@dataclass(frozen=True)
class Matching:
    matches: dict[int, Match]  # by speaker, for those who are likelier to have a body than none
    disputes_order: bool  # it is surely better than giving speaker `n` body `n` or none


def match_speakers(
    mouths: Sequence[Mouth], body_of_row: NDArray[np.intp], pinned: Mapping[int, int | None]
) -> Matching:
    """`pinned` speakers are settled already, and their bodies taken.

    A mouth is compared only with itself at other times, since one person mumbles and another's
    face is in profile.
    """
    cells: dict[tuple[int, int], list[float]] = {}
    for mouth in mouths:
        if (body := int(body_of_row[mouth.row])) >= 0:
            cells.setdefault((mouth.speaker, body), []).append(math.log(mouth.movement + _STILL))
    if not cells:
        return Matching({}, False)
    speakers, bodies = np.max(list(cells), axis=0) + 1
    variance = _variance(list(cells.values()))
    # A column for each body, then one for each speaker to have none.
    log_odds = np.hstack([np.full((speakers, bodies), _FORBIDDEN), np.zeros((speakers, speakers))])
    rises = {}
    for (speaker, body), own in cells.items():
        others = [x for (s, b), xs in cells.items() if b == body and s != speaker for x in xs]
        if others and speaker not in pinned and body not in pinned.values():
            rise = rises[speaker, body] = float(np.mean(own) - np.median(others))
            weight = 1 / (1 / len(own) + 1 / len(others))
            log_odds[speaker, body] = weight * _SPEAKING * (rise - _SPEAKING / 2) / variance

    best, columns = _solve(log_odds)
    matches = {}
    for speaker, body in enumerate(columns):
        if body < bodies:
            without = log_odds.copy()
            without[speaker, body] = _FORBIDDEN
            sure = best - _solve(without)[0] >= _SURE
            ratio = math.exp(rises[speaker, body])
            matches[speaker] = Match(body, sure, ratio, len(cells[speaker, body]))
    in_order = float(log_odds[:, :bodies].diagonal().clip(0).sum())
    return Matching(matches, best - in_order >= _SURE)


def _variance(cells: Sequence[Sequence[float]]) -> float:
    squares = sum(float(np.var(cell)) * len(cell) for cell in cells)
    freedom = sum(len(cell) - 1 for cell in cells)
    return (squares + _USUAL_SPREAD_WEIGHT * _USUAL_SPREAD**2) / (freedom + _USUAL_SPREAD_WEIGHT)


def _solve(log_odds: NDArray[np.float64]) -> tuple[float, list[int]]:
    rows, columns = linear_sum_assignment(log_odds, maximize=True)
    return float(log_odds[rows, columns].sum()), columns.tolist()
