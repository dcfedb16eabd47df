import numpy as np
import pytest
from scipy.special import softmax

from models.core.calibration import fit_temperature
from models.evaluation.metrics import (
    calibration_error,
    interval_over_games,
    resampled_accuracy,
    summarise,
)
from tests.models.tiny import make_example


def test_scores_worked_out_by_hand():
    samples = [
        make_example(players=5, label=label, posed=False).sample for label in (1, 1, 1, 2, 0)
    ]
    scores = summarise(samples, np.array([1, 1, 2, 2, 2]), np.full(5, 0.85), other_answers=0)
    assert scores == pytest.approx(
        {
            "accuracy": 3 / 5,
            "accuracy_low": 0.2307,  # Wilson's interval for 3 of 5
            "accuracy_high": 0.8824,
            "n": 5,
            "chance": 4 / 5 * 1 / 4,  # a guess among the others misses the speaker's own name
            "macro_precision": (0 + 1 + 1 / 3) / 3,
            "macro_recall": (0 + 2 / 3 + 1) / 3,
            "calibration_error": 0.85 - 0.6,
        },
        abs=1e-4,
    )


def test_calibration_errors_of_opposite_sign_do_not_cancel():
    error = calibration_error(np.array([True, False]), np.array([0.3, 0.7]))
    assert error == pytest.approx(0.7)


def test_the_temperature_undoes_overconfidence():
    rng = np.random.default_rng(0)
    true = rng.normal(0, 1.5, (5000, 4))
    labels = np.array([rng.choice(4, p=row) for row in softmax(true, axis=1)])
    assert fit_temperature(3 * true, labels) == pytest.approx(3, rel=0.06)


def test_the_interval_over_games_is_as_wide_as_the_games_differ():
    samples = [make_example(game=game, posed=False).sample for game in "ab" for _ in range(100)]
    by_game, alternating = np.arange(200) < 100, np.arange(200) % 2 == 0
    assert list(interval_over_games(samples, by_game).values()) == [0, 1]
    wilson = pytest.approx([0.431, 0.569], abs=0.001)  # of 100 in 200
    assert list(interval_over_games(samples, alternating).values()) == wilson
    assert interval_over_games(samples[:100], alternating[:100]) == {}


def test_a_few_games_that_score_alike_do_not_narrow_the_interval():
    # Wilson's interval for 4 of 24.
    interval = resampled_accuracy(np.array([1, 3]), np.array([5, 19]))
    assert interval == pytest.approx((0.067, 0.359), abs=0.001)
