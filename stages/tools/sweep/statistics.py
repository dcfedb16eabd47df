"""Accuracy and its uncertainty. The unit is the game, whose samples are not independent."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from pipeline.results.answers.table import Answer

Runs = Sequence[Sequence[Answer]]  # the same samples, answered once per seed

_DRAWS = 10_000
_MOST_GAMES_TO_ENUMERATE = 13


@dataclass(frozen=True)
class Accuracy:
    mean: float
    spread: float | None  # the standard deviation over seeds
    interval: tuple[float, float] | None
    samples: int
    games: int


@dataclass(frozen=True)
class Difference:
    mean: float
    p: float | None


def accuracy(runs: Runs) -> Accuracy:
    correct, samples = _by_game(runs)
    by_seed = correct.sum(axis=1) / samples.sum()
    return Accuracy(
        mean=float(by_seed.mean()),
        spread=float(by_seed.std(ddof=1)) if len(runs) > 1 else None,
        interval=_bootstrap(correct.mean(axis=0), samples) if len(samples) > 1 else None,
        samples=int(samples.sum()),
        games=len(samples),
    )


def difference(runs: Runs, base: Runs) -> Difference | None:
    """None unless both answer the same questions."""
    if _questions(runs[0]) != _questions(base[0]):
        return None
    (correct, samples), (base_correct, _) = _by_game(runs), _by_game(base)
    gains = correct.mean(axis=0) - base_correct.mean(axis=0)
    return Difference(
        float(gains.sum() / samples.sum()), _sign_flip_p(gains) if len(gains) > 1 else None
    )


def _questions(answers: Sequence[Answer]) -> set[tuple[object, ...]]:
    return {(each.game, each.line, each.place, each.label) for each in answers}


def _by_game(runs: Runs) -> tuple[NDArray[np.float64], NDArray[np.int_]]:
    """Correct answers as (seed, game), and the samples of each game."""
    games = [np.unique([each.game for each in run], return_inverse=True)[1] for run in runs]
    correct = [
        np.bincount(game, [each.predicted == each.label for each in run])
        for game, run in zip(games, runs, strict=True)
    ]
    return np.array(correct), np.bincount(games[0])


def _bootstrap(correct: NDArray[np.float64], samples: NDArray[np.int_]) -> tuple[float, float]:
    drawn = np.random.default_rng(0).integers(len(samples), size=(_DRAWS, len(samples)))
    low, high = np.quantile(correct[drawn].sum(axis=1) / samples[drawn].sum(axis=1), [0.025, 0.975])
    return float(low), float(high)


def _sign_flip_p(gains: NDArray[np.float64]) -> float:
    """Two-sided: how often swapping the two rows' answers, game by game, gives a gap as large."""
    if len(gains) <= _MOST_GAMES_TO_ENUMERATE:
        signs = np.array(list(product((1, -1), repeat=len(gains))))
    else:
        signs = np.random.default_rng(0).choice((1, -1), (_DRAWS, len(gains)))
        signs[0] = 1  # what was seen is one of the draws, so p is never 0
    return float(np.mean(np.abs(signs @ gains) >= abs(gains.sum()) - 1e-9))
