"""Each ablation changes what it should, and nothing else, from the transcript to the logits."""

from dataclasses import replace

import numpy as np
import pytest

from pipeline.corpus.types import Game
from pipeline.inputs.example import examples_of
from pipeline.inputs.windows.cut import cut_windows
from pipeline.people.players.poses import PlayerPoses
from pipeline.talk.samples.questions import ask
from pipeline.talk.samples.types import conversations_of
from pipeline.talk.transcripts.types import Utterance
from tests.models.scoring import logits, random_model, same, with_joints_moved
from tests.models.tiny import make_card, make_example, make_window

pytestmark = pytest.mark.parametrize("kind", ["paper", "pointer"])

GAME = Game("game", ("Ann", "Bob", "Cy", "Di"))
TARGET = 10  # this line runs from 20.0 to 21.0 s


def conversation(edited=None):
    return [
        Utterance(
            "game",
            row,
            2.0 * row,
            2.0 * row + 1,
            row % 4,
            f"[Player{row % 4}]",
            "why [Player1]" if row == edited else "did you take it",
            addressee=0 if row == TARGET else None,
        )
        for row in range(21)
    ]


def recording(moved=slice(0)):
    """A pose every 0.2 s; the people move at the steps in `moved`."""
    window = make_window(steps=250)
    window.keypoints[:, moved] = make_window(steps=250, seed=1).keypoints[:, moved]
    return PlayerPoses(5.0, window.keypoints.swapaxes(0, 1), window.state.T)


def output(model, lines=None, poses=None):
    data = model.card.data
    lines = lines or conversation()
    samples = ask([GAME], lines, data.samples, tasks=["sti"])
    windows, _ = cut_windows(
        samples,
        [GAME],
        lines,
        lambda _: poses or recording(),
        data.windows,
        online=data.samples.online,
    )
    talks = conversations_of([GAME], lines)
    return logits(model, *examples_of(samples, windows, [None], talks, data.samples, "whom"))


@pytest.mark.parametrize(
    ("settings", "felt"),
    [
        ({}, {"left_wrist", "right_elbow", "left_eye"}),
        ({"gesture": False}, {"left_eye"}),
        ({"gaze": False}, {"left_wrist", "right_elbow"}),
        ({"visual": "none"}, set()),
    ],
)
def test_only_the_chosen_joints_are_felt(bert, kind, settings, felt):
    model, example = random_model(make_card(bert, kind, **settings)), make_example()
    assert felt == {
        joint
        for joint in ("left_wrist", "right_elbow", "left_eye", "left_knee")
        if not same(logits(model, with_joints_moved(example, joint)), logits(model, example))
    }
    reworded = replace(example, sample=replace(example.sample, text="why (To [MASK])"))
    assert not same(logits(model, reworded), logits(model, example))


@pytest.mark.parametrize(("before", "after"), [(0, 0), (5, 0), (5, 5), (1, 1), (9, 9)])
def test_only_lines_within_the_context_are_felt(bert, kind, before, after):
    data = {"samples": {"context_before": before, "context_after": after}}
    model = random_model(make_card(bert, kind, data=data))
    plain = output(model)
    felt = [
        row - TARGET
        for row in range(21)
        if row != TARGET and not np.array_equal(output(model, conversation(row)), plain)
    ]
    assert felt == [*range(-before, 0), *range(1, after + 1)]


@pytest.mark.parametrize(
    ("length", "offset", "last"), [(1, -1, 19.8), (3, -1, 21.8), (7, -3, 23.8)]
)
def test_only_poses_within_the_window_are_felt(bert, kind, length, offset, last):
    model = random_model(
        make_card(bert, kind, data={"windows": {"length": length, "offset": offset}})
    )
    plain, first, last = output(model), 100 + 5 * offset, round(5 * last)
    for step in (first, last):
        assert not np.array_equal(output(model, poses=recording([step])), plain)
    # Step 100 is the line's start, where the positions are taken.
    outside = [step for step in range(250) if not first <= step <= last and step != 100]
    assert np.array_equal(output(model, poses=recording(outside)), plain)


def test_online_nothing_after_the_line_is_felt(bert, kind):
    model = random_model(make_card(bert, kind, data={"samples": {"online": True}}))
    past = conversation()[: TARGET + 1]
    future = [replace(line, text="no", speaker=1) for line in conversation()[TARGET + 1 :]]
    plain = output(model)
    assert np.array_equal(output(model, past + future, recording(slice(106, None))), plain)
    assert np.array_equal(output(model, past), plain)
    assert not same(output(model, poses=recording([105])), plain)
    assert not same(output(model, conversation(TARGET - 1)), plain)


def test_the_language_model_is_the_one_named(encoders, kind):
    models = {name: random_model(make_card(path, kind)) for name, path in encoders.items()}
    for name, model in models.items():
        assert model.network.language.config.model_type == name
        assert np.isfinite(output(model)[0, :4]).all()
