import numpy as np
import pytest
import torch

from models.core.batched_model import logits_of
from models.core.calibration import fit_temperature, temperature_for
from models.core.logits import labels_of
from models.pointer.model import language_share
from models.training.fit import fit
from tests.models.scoring import logits, random_model
from tests.models.tiny import make_card, make_example, make_examples

VAL = make_examples(200, posed=False)
TRUTH = np.eye(8)[labels_of(VAL)]


def noise(seed):
    return np.random.default_rng(seed).normal(size=TRUTH.shape)


def test_scaling_the_language_leaves_the_rest(bert):
    model = random_model(make_card(bert, data={"samples": {"everyone": True}}))
    whole = logits(model, make_example())
    wordless = logits_of(model, model.inputs([make_example()]), warming_up=True)
    model.network.scale_language(0.25)
    possible = np.isfinite(whole)
    whole, wordless = whole[possible], wordless[possible]
    assert np.abs(whole - wordless).max() > 0.05
    expected = wordless + 0.25 * (whole - wordless)
    np.testing.assert_allclose(logits(model, make_example())[possible], expected, atol=1e-5)


def test_a_language_model_keeps_its_say_only_where_it_helps():
    wordless = TRUTH + noise(0) + np.array([0] * 4 + [-np.inf] * 4)
    assert language_share(wordless + 2 * TRUTH + noise(1), wordless, VAL)[0] == 1
    assert language_share(wordless + noise(1), wordless, VAL)[0] < 0.6


def test_one_game_moves_the_temperature_less_than_many():
    overconfident = 4 * (TRUTH + noise(0))
    best = fit_temperature(overconfident, labels_of(VAL))
    spread = [make_example(label=each.sample.label, game=str(n)) for n, each in enumerate(VAL)]
    assert temperature_for(overconfident, spread) == pytest.approx(best, rel=0.02)
    assert 1 < temperature_for(overconfident, VAL) < 0.7 * best


def test_the_temperature_is_fitted_on_as_many_draws_of_names_as_scoring_uses(bert):
    val = [make_example(seed=row, after=(), label=1 + row % 3, posed=False) for row in range(15)]
    val += make_examples(25, posed=False)
    train = {"epochs": 4, "language_learning_rate": 3e-3, "precision": "fp32"}
    card = make_card(bert, train=train, pointer={"name_draws": 3})
    model = fit(card, VAL[:48], val, torch.device("cpu"))
    assert model.card.temperature == pytest.approx(
        temperature_for(model.logits(val), val), abs=2e-4
    )
