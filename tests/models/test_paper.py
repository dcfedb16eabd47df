import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from models.core.settings import TrainSettings
from models.evaluation.scoring import probabilities_of
from models.paper.poses import mirror, speaker_view
from pipeline.base.errors import InputError
from pipeline.base.skeleton import JOINT
from tests.models.scoring import logits, random_model
from tests.models.tiny import SMALL_PAPER, make_card, make_example, turn


@pytest.fixture(scope="module")
def model(bert):
    return random_model(make_card(bert, "paper"))


def draw(model, example, seed, **options):
    rng, settings = np.random.default_rng(seed), TrainSettings(**options)
    batch, labels = model.inputs([example]).training_batch(np.array([0]), rng, settings)
    return {name: tensor[0] for name, tensor in batch.items()}, int(labels[0])


@settings(max_examples=40)
@given(seed=st.integers(0, 999), players=st.integers(2, 6), data=st.data())
def test_a_draw_keeps_text_poses_speaker_and_label_consistent(model, seed, players, data):
    speaker, label = data.draw(st.permutations(range(players)))[:2]
    roll_call = tuple(turn(player, "yes") for player in range(players))
    example = make_example(players, speaker, label, seed=seed, before=roll_call, after=())
    batch, drawn_label = draw(model, example, seed)

    # The roll call shows what each player is now called.
    text = "".join(model.tokenizer.convert_ids_to_tokens(batch["input_ids"]))
    *called, target_speaker = map(int, re.findall(r"player##(\d)", text))
    assert sorted(called) == list(range(players))
    assert target_speaker == batch["speaker"] == called[speaker]
    assert drawn_label == called[label]

    noses = example.window.positions - example.window.positions[speaker]
    mirrored = batch["positions"][called[label], 0] * noses[label, 0] < 0
    flip = [-1 if mirrored else 1, 1]
    np.testing.assert_allclose(batch["positions"][called], noses * flip, atol=1e-3)
    assert not batch["positions"][players:].any()
    body = example.window.keypoints[speaker, :, :, :2]
    wrist = body[:, JOINT["right_wrist" if mirrored else "left_wrist"]] - body[:, JOINT["nose"]]
    np.testing.assert_allclose(batch["keypoints"][:, JOINT["left_wrist"]], wrist * flip, atol=1e-3)


@given(seed=st.integers(0, 999))
def test_mirroring_twice_changes_nothing(seed):
    view = [torch.from_numpy(part) for part in speaker_view(make_example(seed=seed), 8, 6)]
    once = mirror(*view)
    assert not any(map(torch.equal, once, view))
    assert all(map(torch.equal, mirror(*once), view))


@pytest.mark.parametrize(("permute", "mirror"), [(False, False), (True, False), (False, True)])
def test_permutation_and_mirror_switch_off_separately(model, permute, mirror):
    example = make_example()
    draws = [draw(model, example, seed, permute=permute, mirror=mirror) for seed in range(30)]
    assert {label for _, label in draws} == ({0, 1, 2, 3} if permute else {1})
    assert len({float(batch["keypoints"][0, 5, 0]) for batch, _ in draws}) == 1 + mirror


def test_an_absent_speaker_gives_no_positions():
    example = make_example()
    example.window.positions[0] = np.nan
    assert not speaker_view(example, 8, 6)[1].any()
    as_authors = speaker_view(replace(example, rules="mmsi"), 8, 6)[1]
    np.testing.assert_array_equal(as_authors[1:4], example.window.positions[1:])


def test_an_empty_slot_is_never_the_answer(model):
    (row,) = probabilities_of(model, [make_example(players=3)])
    assert row[:3].sum() == pytest.approx(1)
    assert not row[3:].any()


def test_the_number_of_slots_is_a_setting(model, bert):
    with pytest.raises(InputError, match="max_players"):
        logits(model, make_example(players=7))
    wide = random_model(make_card(bert, "paper", paper=SMALL_PAPER | {"max_players": 12}))
    assert np.isfinite(logits(wide, make_example(players=12))).sum() == 12
