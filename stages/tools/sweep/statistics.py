"""Accuracy and its uncertainty. The unit is the game, whose samples are not independent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import permutation_test

from models.evaluation.metrics import resampled_accuracy
from pipeline.results.answers.table import Prediction

Runs = Sequence[Sequence[Prediction]]  # the same samples, answered once per seed

_DRAWS = 10_000
_DRAWS_AT_ONCE = 1000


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
        interval=resampled_accuracy(correct.mean(axis=0), samples) if len(samples) > 1 else None,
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


def _questions(answers: Sequence[Prediction]) -> set[tuple[object, ...]]:
    return {(each.game, each.line, each.place, each.label) for each in answers}


def _by_game(runs: Runs) -> tuple[NDArray[np.float64], NDArray[np.int_]]:
    """Correct answers as (seed, game), and the samples of each game."""
    games = [np.unique([each.game for each in run], return_inverse=True)[1] for run in runs]
    correct = [
        np.bincount(game, [each.predicted == each.label for each in run])
        for game, run in zip(games, runs, strict=True)
    ]
    return np.array(correct), np.bincount(games[0])


def _sign_flip_p(gains: NDArray[np.float64]) -> float:
    """Two-sided: how often swapping the two rows' answers, game by game, gives a gap as large.

    It is exact up to 13 games, whose swaps are fewer than the draws.
    """
    result = permutation_test(
        (gains,),
        # Rounded, so that equal gaps are equal in whatever order they were summed.
        lambda flipped, axis: np.abs(flipped.sum(axis)).round(9),
        permutation_type="samples",
        alternative="greater",
        n_resamples=_DRAWS,
        batch=_DRAWS_AT_ONCE,
        rng=0,
    )
    return float(result.pvalue)
