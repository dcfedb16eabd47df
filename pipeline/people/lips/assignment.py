"""One assignment of speakers to bodies for a whole recording, and how sure each part of it is."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp, softmax

from pipeline.people.lips.table import OFFSETS, Mouth

_Pair = tuple[int, int]  # a speaker and a body
_Seen = dict[_Pair, list[Sequence[float]]]  # each is (stretch, offset)


@dataclass(frozen=True)
class _Measure:
    """What a mouth gives in a stretch, and how much higher that is when its owner speaks."""

    rises: tuple[float, ...]  # all taken as equally likely, since faces and rooms differ
    spread: float  # between stretches; the recording's own is drawn towards it
    bias: float  # the spread of a chance rise that more stretches do not average out


_BY_SOUND = _Measure(rises=(0.15, 0.3, 0.45), spread=0.2, bias=0.04)  # correlation
_BY_MOVEMENT = _Measure(rises=(math.log(2),), spread=0.5, bias=0)  # log movement
_STILL = 0.005  # added to a movement before its logarithm: what the mesh gives for a shut mouth
_SPREAD_WEIGHT = 6  # stretches that a measure's own spread counts for
_OWN_LEAD = 2  # offsets either way; some people's lips move earlier before their voice than others'
_SURE = math.log(100)  # odds against the best assignment that gives a speaker another body, or none
# Listeners laugh and chew, so beside the sound, movement only adds up to these log odds.
_MOST_BY_MOVEMENT = 3
_FORBIDDEN = -1e9


@dataclass(frozen=True)
class _Cell:
    """One mouth while one person speaks, at each offset."""

    rise: NDArray[np.float64]
    log_odds: NDArray[np.float64]  # that it is theirs
    stretches: int


@dataclass(frozen=True)
class Match:
    body: int
    sure: bool
    evidence: str


@dataclass(frozen=True)
class Matching:
    matches: dict[int, Match]  # by speaker, for those who are likelier to have a body than none
    disputes_order: bool  # it is surely better than giving speaker `n` body `n` or none
    offset: float | None = None  # seconds by which the sound is late, where a sure match shows it


def match_speakers(
    mouths: Sequence[Mouth], body_of_row: NDArray[np.intp], pinned: Mapping[int, int | None]
) -> Matching:
    """`pinned` speakers are settled already, and their bodies taken.

    One offset holds for all speakers. Odds are summed over the offsets, so that trying many of
    them cannot make a chance likeness sure.
    """
    heard = any(mouth.follows for mouth in mouths)
    movements = _by_pair(mouths, body_of_row, lambda one: [math.log(one.movement + _STILL)])
    cells = moved = _weigh(movements, _BY_MOVEMENT, _while_others_speak(movements))
    if heard:
        follows = _by_pair(mouths, body_of_row, lambda one: one.follows)
        cells = _weigh(follows, _BY_SOUND, dict.fromkeys(follows, (0.0, math.inf)))
    if not cells:
        return Matching({}, False)
    speakers, bodies = np.max([*cells], axis=0) + 1
    # At each offset: a column for each body, then one for each speaker to have none.
    log_odds = np.zeros((len(OFFSETS) if heard else 1, speakers, bodies + speakers))
    log_odds[..., :bodies] = _FORBIDDEN
    for (speaker, body), cell in cells.items():
        if speaker not in pinned and body not in pinned.values():
            log_odds[:, speaker, body] = cell.log_odds
            if heard and (speaker, body) in moved:
                log_odds[:, speaker, body] += moved[speaker, body].log_odds.clip(
                    0, _MOST_BY_MOVEMENT
                )

    totals = _totals(log_odds)
    best, matches = int(totals.argmax()), {}
    for speaker, body in enumerate(linear_sum_assignment(log_odds[best], True)[1].tolist()):
        if body < bodies:
            without = log_odds.copy()
            without[:, speaker, body] = _FORBIDDEN
            found = cells[speaker, body].rise[best]
            how = f"moves {math.exp(found):.1f} times as much"
            if heard:
                how = f"follows the sound with a correlation of {found:.2f}"
            matches[speaker] = Match(
                body,
                bool(logsumexp(totals) - logsumexp(_totals(without)) >= _SURE),
                f"that mouth {how} in {cells[speaker, body].stretches} s of their speech",
            )
    in_order = log_odds[..., :bodies].diagonal(0, 1, 2).clip(0).sum(axis=1)
    is_timed = heard and any(one.sure for one in matches.values())
    offset = round(float(OFFSETS @ softmax(totals)), 2) if is_timed else None
    return Matching(matches, logsumexp(totals) - logsumexp(in_order) >= _SURE, offset)


def _by_pair(
    mouths: Sequence[Mouth],
    body_of_row: NDArray[np.intp],
    values_of: Callable[[Mouth], Sequence[float]],
) -> _Seen:
    seen: _Seen = {}
    for mouth in mouths:
        if (values := values_of(mouth)) and (body := int(body_of_row[mouth.row])) >= 0:
            seen.setdefault((mouth.speaker, body), []).append(values)
    return seen


def _while_others_speak(seen: _Seen) -> dict[_Pair, tuple[float, float]]:
    """Some people mumble, so a mouth is compared with itself."""
    levels = {}
    for speaker, body in seen:
        if others := [x for (s, b), xs in seen.items() if b == body and s != speaker for x in xs]:
            levels[speaker, body] = float(np.median(others)), float(len(others))
    return levels


def _weigh(
    seen: _Seen, measure: _Measure, at_rest: Mapping[_Pair, tuple[float, float]]
) -> dict[_Pair, _Cell]:
    """`at_rest` is what a mouth gives for another's voice, and in how many stretches."""
    cells, variance = {}, _variance(list(seen.values()), measure.spread)
    for (speaker, body), (level, stretches) in at_rest.items():
        own = seen[speaker, body]
        rise = np.mean(own, axis=0) - level
        error = variance / len(own) + variance / stretches + measure.bias**2
        near = sliding_window_view(np.pad(rise, _OWN_LEAD, "edge"), 2 * _OWN_LEAD + 1)
        due = np.array(measure.rises)[:, None, None]
        each = due * (near - due / 2) / error  # (rise, offset, own lead)
        log_odds = logsumexp(each, (0, 2), 1 / each[:, 0].size)
        cells[speaker, body] = _Cell(near.max(axis=1), log_odds, len(own))
    return cells


def _variance(cells: Sequence[Sequence[Sequence[float]]], usual: float) -> float:
    squares = sum(float(np.var(cell, axis=0).mean()) * len(cell) for cell in cells)
    freedom = sum(len(cell) - 1 for cell in cells)
    return (squares + _SPREAD_WEIGHT * usual**2) / (freedom + _SPREAD_WEIGHT)


def _totals(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    """The log odds of the best assignment at each offset."""
    return np.array([odds[linear_sum_assignment(odds, True)].sum() for odds in log_odds])
