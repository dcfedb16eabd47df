import numpy as np
import pytest
import torch

from models.core.logits import answers
from models.evaluation.scoring import probabilities_of
from models.pointer import echoes
from models.pointer.echoes import echo_features
from models.training.fit import fit
from tests.models.tiny import make_card, make_example, turn

CPU = torch.device("cpu")
FILLER = tuple(turn(player % 4, "yes it was") for player in range(24))


def asking(text, *earlier, label=1):
    return make_example(
        task="mpp", text=text, before=(*earlier, *FILLER), after=(), label=label, posed=False
    )


@pytest.mark.parametrize("clue", [turn(2, "I am the Seer."), turn(1, "[Player2] is the seer")])
def test_a_rare_word_points_at_who_said_it_or_was_called_it(clue):
    features = echo_features(asking("[MASK] is our seer", clue).sample)
    assert features.sum(axis=1).argmax() == 2


def test_a_word_that_everyone_uses_points_at_nobody():
    whole_context = echo_features(asking("it was [MASK]").sample)[:, ::3]
    assert np.abs(whole_context).max() < 1e-6


def test_no_context_gives_no_evidence():
    assert not echo_features(make_example(before=(), after=()).sample).any()


def test_what_is_learnt_holds_for_words_never_seen():
    rng = np.random.default_rng(0)

    def game(words):
        claims = [turn(player, f"i am the {words[player]}") for player in rng.permutation(4)]
        label = int(rng.integers(1, 4))
        return asking(f"[MASK] is the {words[label]}", *claims, label=label)

    train = [game(rng.permutation(["seer", "robber", "mason", "drunk"])) for _ in range(96)]
    test = [game(rng.permutation(["chair", "Ärztin", "judge", "cook"])) for _ in range(30)]
    model = fit(make_card(kind="turns", task="mpp", train={"epochs": 10}), train, [], CPU)
    assert answers(probabilities_of(model, test)).tolist() == [each.sample.label for each in test]


def test_a_long_line_is_read_only_near_its_mask_and_gives_the_same_values(monkeypatch):
    words = " ".join(f"w{number}" for number in range(3000))
    sample = asking(
        f"{words} [MASK] is our seer {words}", turn(2, "I am the seer, w5 w2999")
    ).sample
    near = echo_features(sample)
    assert len(echoes._asked_words(sample)) < 600
    monkeypatch.setattr(echoes, "_REACH", len(sample.text))
    np.testing.assert_allclose(near, echo_features(sample), atol=1e-9)
    assert near.sum(axis=1).argmax() == 2
