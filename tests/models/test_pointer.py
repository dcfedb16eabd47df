from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.core.batching import shuffled_batches, sizes_of
from models.evaluation.scoring import probabilities_of
from models.pointer.body import BODY_FEATURE_NAMES, body_features
from pipeline.base.skeleton import JOINTS, TWIN, indices
from pipeline.inputs.windows.cut import Window
from pipeline.people.players.poses import State
from pipeline.talk.transcripts.types import EVERYONE, PLAYER_TAG
from tests.models.scoring import logits, random_model, same
from tests.models.tiny import make_card, make_example, turn

TWINS = indices(*(TWIN[name] for name in JOINTS))


@pytest.fixture(scope="module")
def model(bert):
    return random_model(make_card(bert, data={"samples": {"everyone": True}}))


def reordered(example, place):
    """The same scene with player p at `place[p]` on the roster."""
    sample, holders = example.sample, np.argsort(place)

    def rename(text):
        return PLAYER_TAG.sub(lambda tag: f"[Player{place[int(tag[1])]}]", text)

    def turns(side):
        return tuple(turn(place[each.speaker], rename(each.text), each.start) for each in side)

    sample = replace(
        sample,
        speaker=place[sample.speaker],
        text=rename(sample.text),
        before=turns(sample.before),
        after=turns(sample.after),
    )
    seen = example.window
    window = Window(seen.keypoints[holders], seen.state[holders], seen.positions[holders])
    return replace(example, sample=sample, window=window)


def parts(model, example):
    model.network.eval()
    (batch,) = model.inputs([example]).scoring_batches(np.array([0]))
    return {name: each[0].detach().numpy() for name, each in model.network.scores(batch).items()}


@settings(max_examples=25)
@given(place=st.permutations(range(6)))
def test_reordering_the_roster_only_reorders_the_scores(model, place):
    example = make_example(players=6, speaker=2, text="[Player4] saw [MASK]")
    before, after = parts(model, example), parts(model, reordered(example, place))
    for part in ("body", "turns", "language"):
        assert np.ptp(before[part]) > 0.01
        assert same(after[part][list(place)], before[part])
    assert same(after["others"], before["others"])


@settings(max_examples=25)
@given(scale=st.floats(0.1, 6), shift=st.floats(-900, 900), mirrored=st.booleans())
def test_shifting_scaling_or_mirroring_the_picture_changes_nothing(model, scale, shift, mirrored):
    example = make_example()
    factor = np.float32([-scale if mirrored else scale, scale])
    keypoints = example.window.keypoints[:, :, TWINS if mirrored else slice(None)].copy()
    keypoints[..., :2] = keypoints[..., :2] * factor + shift
    window = Window(keypoints, example.window.state, example.window.positions * factor + shift)
    moved = logits(model, replace(example, window=window))
    np.testing.assert_allclose(moved, logits(model, example), atol=2e-3)
    assert not same(moved, logits(model, replace(example, window=None)))


@settings(max_examples=40)
@given(players=st.integers(2, 14), missing=st.floats(0, 1), seed=st.integers(0, 99))
def test_any_roster_and_any_missing_part_gives_probabilities(model, players, missing, seed):
    rng, example = np.random.default_rng(seed), make_example(players, seed=seed)
    window = example.window
    window.keypoints[rng.random(window.keypoints.shape[:3]) < missing] = np.nan
    window.state[rng.random(window.state.shape) < missing] = State.BUFFERED
    gone = rng.random(players) < missing
    window.keypoints[gone], window.positions[gone], window.state[gone] = np.nan, np.nan, 0
    (row,) = probabilities_of(model, [example])
    listeners = [player for player in range(players) if player != example.sample.speaker]
    assert np.flatnonzero(row).tolist() == [*listeners, len(row) + EVERYONE]
    assert row.sum() == pytest.approx(1)


def test_a_sample_scores_the_same_in_any_batch(model):
    example, other = make_example(3), make_example(9, text="what " * 40 + "[MASK]", posed=False)
    alone, together = logits(model, example)[0], logits(model, other, example)[1]
    assert same(together[[0, 1, 2, EVERYONE]], alone[[0, 1, 2, EVERYONE]])
    assert np.isneginf(together[3:EVERYONE]).all()


def test_a_buffered_pose_gives_a_place_but_no_gesture(model):
    example = make_example()
    example.window.state[0] = State.BUFFERED
    waving = example.window.keypoints.copy()
    waving[0, :, 7:11, :2] += 80
    changed = replace(example, window=replace(example.window, keypoints=waving))
    assert same(logits(model, changed), logits(model, example))


def test_everyone_is_an_answer_only_for_sti_and_only_when_asked(bert):
    for task, everyone in (("sti", False), ("pcr", True)):
        card = make_card(bert, task=task, data={"samples": {"everyone": everyone}})
        assert np.isneginf(logits(random_model(card), make_example())[0, EVERYONE])


def test_one_large_game_widens_only_its_own_batches():
    examples = [make_example(30 if row % 10 == 0 else 4, posed=False) for row in range(160)]
    model = random_model(make_card(kind="turns", visual="none"))
    inputs, rng = model.inputs(examples), np.random.default_rng(0)
    batches = shuffled_batches(sizes_of(inputs, with_text=True), 16, rng)
    widths = [next(inputs.scoring_batches(rows))["turns"].shape[1] for rows in batches]
    assert sorted(widths) == [4] * 9 + [30]


def test_each_body_feature_has_its_name():
    window = make_example().window
    window.state[2] = State.BUFFERED
    features = body_features(window, 1, gaze=False, gesture=True)
    named = dict(zip(BODY_FEATURE_NAMES, np.moveaxis(features[:, 0], -1, 0), strict=True))
    assert named["is_speaker"].tolist() == [0, 1, 0, 0]
    assert named["player_seen"].tolist() == [1, 1, 0, 1]
    assert named["seat_from_speaker.between"].tolist() == [0, 0, 0, 1]
    assert named["speaker_arm.seen"].all() and not named["speaker_looks.seen"].any()
