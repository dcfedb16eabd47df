from dataclasses import replace

import numpy as np
import pytest
import torch

from models.core.logits import OTHER_COLUMNS, labels_of
from models.reader.body import Body, fit_body
from models.reader.body_cues import CUES, body_cues
from pipeline.inputs.example import Example
from pipeline.inputs.windows.cut import Window
from pipeline.people.players.poses import State
from pipeline.sources.simulated.figures import Noise, figures
from pipeline.sources.simulated.room import draw_room
from pipeline.talk.samples.types import Question
from pipeline.talk.transcripts.types import EVERYONE

STEPS = 8


def looking_at_the_addressee(players, rng):
    room = draw_room(players, "arc", rng)
    speaker, addressee = map(int, rng.permutation(players)[:2])
    looks, points = np.full((2, STEPS, players, 3), np.nan)
    looks[:, speaker], looks[:, addressee] = room.heads[addressee], room.heads[speaker]
    keypoints = figures(room, looks, points, rng, Noise(lost_share=0)).swapaxes(0, 1)
    state = np.where(np.isfinite(keypoints).any((2, 3)), State.SEEN, State.ABSENT)
    sample = Question("g", "sti", 0, 0, players, speaker, 0, None, "", addressee)
    return Example(sample, Window(keypoints, state, keypoints[:, 0, 0, :2]))


def undecided(examples):
    """The logits of a text model that rules out the speaker, and knows nothing else."""
    slots = max(each.sample.players for each in examples)
    logits = np.full((len(examples), slots + OTHER_COLUMNS), -np.inf)
    for row, each in zip(logits, examples, strict=True):
        row[: each.sample.players] = 0
        row[each.sample.speaker] = -np.inf
    return logits


def drawn(count, players, seed):
    rng = np.random.default_rng(seed)
    return [looking_at_the_addressee(players, rng) for _ in range(count)]


def with_window(example, **changes):
    return replace(example, window=replace(example.window, **changes))


@pytest.fixture(scope="module")
def body():
    torch.manual_seed(0)
    examples = drawn(400, 4, seed=0)
    fitted = Body()
    assert fit_body(fitted, examples, undecided(examples)) == 400
    return fitted


@pytest.mark.parametrize(("players", "needed"), [(3, 0.75), (4, 0.6), (6, 0.35)])
def test_it_finds_who_is_looked_at_under_new_seatings_of_any_size(body, players, needed):
    examples = drawn(200, players, seed=1)
    answers = body.added_to(undecided(examples), examples).argmax(1)
    assert (answers == labels_of(examples)).mean() > needed


def test_no_weights_overturn_an_answer_that_the_words_make_thirteen_times_as_likely():
    examples, wild = drawn(100, 4, seed=2), Body()
    for weights in wild.parameters():
        torch.nn.init.normal_(weights, std=30)
    text = undecided(examples)
    text[:, EVERYONE] = 0
    named = [(each.sample.speaker + 1) % 4 for each in examples]
    assert (wild.added_to(text, examples).argmax(1) != named).any()
    text[np.arange(100), named] = np.log(13)
    assert wild.added_to(text, examples).argmax(1).tolist() == named


def test_without_a_seen_speaker_or_a_fit_the_words_alone_answer(body):
    (example,) = drawn(1, 4, seed=3)
    state = example.window.state.copy()
    state[example.sample.speaker] = State.BUFFERED
    unhelped = [
        replace(example, window=None),
        replace(example, sample=replace(example.sample, task="pcr")),
        with_window(example, state=state),
        with_window(example, keypoints=example.window.keypoints * np.nan),
    ]
    text = undecided(unhelped)
    text[:, EVERYONE] = 0
    np.testing.assert_array_equal(body.added_to(text, unhelped), text)
    np.testing.assert_array_equal(Body().added_to(text[:1], [example]), text[:1])
    assert not np.array_equal(body.added_to(text[:1], [example]), text[:1])
    assert fit_body(Body(), unhelped[:2], text[:2]) == 0


def test_reordering_the_roster_only_reorders_the_terms(body):
    (example,) = drawn(1, 5, seed=4)
    order, window = [3, 0, 4, 1, 2], example.window
    moved = Example(
        replace(example.sample, speaker=order.index(example.sample.speaker)),
        Window(window.keypoints[order], window.state[order], window.positions[order]),
    )
    before, after = body.added_to(undecided([example, moved]), [example, moved])
    np.testing.assert_allclose(after[:5], before[order], atol=1e-5)


def test_a_larger_group_in_the_batch_changes_nothing(body):
    examples = drawn(1, 3, seed=5) + drawn(1, 7, seed=5)
    alone = body.added_to(undecided(examples[:1]), examples[:1])
    together = body.added_to(undecided(examples), examples)
    np.testing.assert_allclose(together[0, :3], alone[0, :3], atol=1e-5)


def test_shifting_scaling_or_mirroring_the_picture_changes_no_cue():
    (example,) = drawn(1, 4, seed=6)
    moved = with_window(example, keypoints=example.window.keypoints * (-3, 3, 1) + (5000, 70, 0))
    (before, holds), (after, _) = (body_cues(e.window, e.sample.speaker) for e in (example, moved))
    assert holds.any()
    np.testing.assert_allclose(after, before, atol=1e-4)


@pytest.mark.parametrize(("switch", "word"), [("gaze", "turn"), ("gesture", "pointing")])
def test_a_kind_of_cue_can_be_switched_off(switch, word):
    (example,) = drawn(1, 4, seed=7)
    columns = [at for at, name in enumerate(CUES) if word in name]
    window, speaker = example.window, example.sample.speaker
    assert body_cues(window, speaker)[0][..., columns].any()
    assert not body_cues(window, speaker, **{switch: False})[0][..., columns].any()
