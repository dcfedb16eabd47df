"""How good a set of answers is."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest, bootstrap

from pipeline.talk.samples.types import Question

_CALIBRATION_BINS = 10
_RESAMPLES = 9999
_RESAMPLES_AT_ONCE = 500


def summarise(
    samples: Sequence[Question],
    predicted: NDArray[np.int_],
    confidence: NDArray[np.float64],
    *,
    other_answers: int,
) -> dict[str, float]:
    labels = np.array([sample.label for sample in samples])
    correct = predicted == labels
    interval = binomtest(int(correct.sum()), len(correct)).proportion_ci(method="wilson")
    classes = np.union1d(labels, predicted)
    return {
        "accuracy": float(correct.mean()),
        "accuracy_low": float(interval.low),
        "accuracy_high": float(interval.high),
        **interval_over_games(samples, correct),
        "n": len(samples),
        "chance": chance_level(samples, other_answers=other_answers),
        "macro_precision": _macro_mean(correct, predicted, classes),
        "macro_recall": _macro_mean(correct, labels, classes),
        "calibration_error": calibration_error(correct, confidence),
    }


def interval_over_games(
    samples: Sequence[Question], correct: NDArray[np.bool_]
) -> dict[str, float]:
    """95%, by resampling whole games, since errors within one go together. One game gives none."""
    _, game = np.unique([sample.game for sample in samples], return_inverse=True)
    if not game.any():
        return {}
    low, high = resampled_accuracy(np.bincount(game, correct), np.bincount(game))
    return {"accuracy_games_low": low, "accuracy_games_high": high}


def resampled_accuracy(right: NDArray, asked: NDArray[np.int_]) -> tuple[float, float]:
    """A 95% interval, from each game's numbers of right answers and of questions.

    A few games can score alike by chance, so it is never narrower than for independent samples.
    """
    independent = binomtest(round(right.sum()), int(asked.sum())).proportion_ci(method="wilson")
    low, high = bootstrap(
        (right, asked),
        lambda right, asked, axis: right.sum(axis) / asked.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=_RESAMPLES,
        batch=_RESAMPLES_AT_ONCE,
        rng=0,
    ).confidence_interval
    return float(min(low, independent.low)), float(max(high, independent.high))


def summary_line(task: str, scores: Mapping[str, float], *, synthetic: bool) -> str:
    over_games = ""
    if "accuracy_games_low" in scores:
        low, high = scores["accuracy_games_low"], scores["accuracy_games_high"]
        over_games = f"; over games, {low:.1%} to {high:.1%}"
    return (
        f"{task}: accuracy {scores['accuracy']:.1%} "
        f"(95% interval {scores['accuracy_low']:.1%} to {scores['accuracy_high']:.1%}{over_games}) "
        f"on {scores['n']} {'synthetic ' if synthetic else ''}samples; "
        f"chance {scores['chance']:.1%}, macro precision {scores['macro_precision']:.1%}, "
        f"macro recall {scores['macro_recall']:.1%}"
    )


def chance_level(samples: Sequence[Question], *, other_answers: int) -> float:
    """The accuracy of guessing among the answers other than the speaker."""
    choices = np.array([max(each.players - 1 + other_answers, 1) for each in samples])
    return float(np.mean([each.label != each.speaker for each in samples] / choices))


def calibration_error(correct: NDArray[np.bool_], confidence: NDArray[np.float64]) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum((confidence * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=confidence - correct)).sum() / len(correct))


def _macro_mean(
    correct: NDArray[np.bool_], groups: NDArray[np.int_], classes: NDArray[np.int_]
) -> float:
    shares = [correct[groups == each].sum() / max((groups == each).sum(), 1) for each in classes]
    return float(np.mean(shares))
