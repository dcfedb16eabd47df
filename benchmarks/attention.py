"""What attention adds to the words on AMI, in videos composed of real heads.

    python -m benchmarks.attention FOLDER [--text turns | --text ready] [--video MEETING]

Each group is left out in turn, of the text model and of the cues' weights, which are fitted on the
heads of five people and scored on those of five others. The ready model is scored only on groups
that it was not trained on. For speed, each picture of a head is tracked once, and a meeting's poses
are put together from those. `--video` instead takes one meeting through `whom predict --video`.
"""

import argparse
import json
import subprocess
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks.common import DATA
from benchmarks.composed import PANS, TILE, TILTS, directions, frames, joints_of_heads
from models.core.card import ModelCard
from models.core.folders import read_card, task_folders
from models.core.logits import Logits, labels_of
from models.core.saving import load_model
from models.reader.attention import BOUND, WEIGHTS, with_attention
from models.training.fit import baseline_card, fit
from pipeline.base.errors import muted
from pipeline.base.machine import load_machine
from pipeline.base.video.writer import write_video
from pipeline.corpus.read import read_corpus
from pipeline.inputs.example import Example
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording_corpus import game_recordings
from pipeline.inputs.windows.cut import cut_windows
from pipeline.inputs.windows.settings import WindowSettings
from pipeline.people.attention import learn_attention
from pipeline.people.lips.stretches import SpeechSpan
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.sources.labelled.ami import import_ami
from pipeline.sources.labelled.ami_files import Meeting, read_meetings
from pipeline.sources.labelled.published import open_published
from pipeline.sources.simulated.figures import FPS

SOURCE = DATA / "sources" / "ami-annotations.zip"
READY = task_folders(Path("ready"))["sti"]
TEST_GROUP = "IS1008"
CHOOSING_GROUP = "ES2009"  # It has no gaze labels, so it can choose the text model's epoch.
FITTING_PEOPLE, SCORING_PEOPLE = range(5), range(5, 10)
CASES = ("arc", "round a table", "wrong names", "random heads")
SEATINGS = 6
_JITTER = 1.0  # pixels, so that one picture does not always give the same joints


def cast_of(people: range, rng: np.random.Generator) -> np.ndarray:
    return 2 * rng.permutation(people)[:4] + rng.integers(2, size=4)


def poses_of(
    joints: np.ndarray, cast: np.ndarray, turned: np.ndarray, rng: np.random.Generator
) -> PlayerPoses:
    keypoints = joints[cast, turned[..., 0], turned[..., 1]]
    keypoints[..., 0] += TILE[0] * np.arange(len(cast))[:, None]
    keypoints[..., :2] += rng.normal(0, _JITTER, keypoints[..., :2].shape)
    state = np.where(np.isfinite(keypoints).any((2, 3)), State.SEEN, State.ABSENT)
    return PlayerPoses(FPS, keypoints, state.astype(np.int8))


def watched(
    examples: Sequence[Example], meeting: Meeting, joints: np.ndarray, people: range, *how
) -> list[Example]:
    """The examples of one meeting, with windows from one seating. `how` is a case and a seed."""
    case, seed = how
    rng = np.random.default_rng([seed, people.start, *meeting.name.encode()])
    turned = directions(meeting, "circle" if case == "round a table" else "arc", rng)
    if case == "random heads":
        turned = rng.integers((len(TILTS), len(PANS)), size=turned.shape)[
            np.arange(len(turned)) // 5
        ]
    if case == "wrong names":
        turned = turned[:, rng.choice(list(permutations(range(4)))[1:])]
    poses = poses_of(joints, cast_of(people, rng), turned, rng)
    talk, samples = examples[0].conversation, [each.sample for each in examples]
    with muted():
        windows, _ = cut_windows(
            samples, [talk.game], talk.lines, lambda _: poses, WindowSettings()
        )
    return [replace(each, window=window) for each, window in zip(examples, windows, strict=True)]


def text_logits(examples: Sequence[Example], asked: Sequence[Example], card: ModelCard) -> Logits:
    """By a `turns` model that has seen neither the test group nor that of `asked`."""

    def of(*groups: str, inside: bool) -> list[Example]:
        return [e for e in examples if (e.conversation.game.recording in groups) == inside]

    unseen = asked[0].conversation.game.recording, TEST_GROUP, CHOOSING_GROUP
    with muted():
        train, val = of(*unseen, inside=False), of(CHOOSING_GROUP, inside=True)
        model = fit(baseline_card(card), train, val, torch.device("cpu"))
    return model.logits(asked) / model.card.temperature


def fitted_weights(examples: Sequence[Example], logits: Logits) -> np.ndarray:
    seen = [row for row, each in enumerate(examples) if each.window]
    cues = np.array([examples[row].window.attention for row in seen])
    text, labels = logits[seen, :4].clip(-30), labels_of(examples)[seen]

    def loss(weights: np.ndarray) -> float:
        moved = log_softmax(text + BOUND * np.tanh(cues @ weights / BOUND), 1)
        return 0.01 * weights @ weights - moved[np.arange(len(labels)), labels].mean()

    return minimize(loss, np.zeros(len(WEIGHTS))).x


def accuracy(logits: Logits, examples: Sequence[Example]) -> float:
    return 100 * (logits[:, :4].argmax(1) == labels_of(examples)).mean()


def print_gains(folder: Path, meetings: dict[str, Meeting], text: str) -> None:
    card, corpus, joints = read_card(READY), read_corpus(folder / "ami"), joints_of_heads(folder)
    recordings = game_recordings(corpus, corpus.games)
    examples = prepare_examples(recordings, "sti", card.data, "none", load_machine())
    groups: dict[str, dict[str, list[Example]]] = {}
    for each in examples:
        meeting = meetings[each.sample.game]
        is_new = not any(name.endswith(meeting.name) for name in card.trained_on.games)
        if meeting.gazes and each.sample.label >= 0 and (is_new or text == "turns"):
            groups.setdefault(meeting.group, {}).setdefault(meeting.name, []).append(each)

    def seen(group: str, people: range, *how) -> list[Example]:
        parts = groups[group].items()
        return [
            e for name, own in parts for e in watched(own, meetings[name], joints, people, *how)
        ]

    logits, ready = {}, load_model(READY)
    for group, parts in groups.items():
        asked = [each for part in parts.values() for each in part]
        if text == "ready":
            logits[group] = ready.logits(asked)
            continue
        if not (stored := folder / f"{group}.npy").exists():
            np.save(stored, text_logits(examples, asked, card))
        logits[group] = np.load(stored)

    seatings = [(case, seed) for case in CASES[:2] for seed in range(2)]
    fitting = {
        group: [each for how in seatings for each in seen(group, FITTING_PEOPLE, *how)]
        for group in groups
        if text == "turns" and group != TEST_GROUP
    }
    rows = {}
    for group, before in logits.items():
        weights = WEIGHTS
        if others := [other for other in fitting if other != group]:
            offsets = np.concatenate([np.tile(logits[e], (len(seatings), 1)) for e in others])
            weights = fitted_weights([each for e in others for each in fitting[e]], offsets)
            print(f"Weights for {group}, from {', '.join(others)}:", weights.round(2))
        for case in CASES:
            rooms = [seen(group, SCORING_PEOPLE, case, seed) for seed in range(SEATINGS)]
            alone = accuracy(before, rooms[0])
            after = [accuracy(with_attention(before, room, weights), room) for room in rooms]
            rows.setdefault(group, {"lines": len(before), "text": alone})
            rows[group][case] = np.mean(after) - alone
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(f"Composed poses. Gains in points over {text}, on lines to one person.")
    print(pd.concat([table, table.agg(["mean", "min"])]).round(1).to_string())


def print_video_gain(folder: Path, meeting: Meeting) -> None:
    corpus, rng = read_corpus(folder / "ami"), np.random.default_rng(0)
    players = next(game.players for game in corpus.games if game.name == meeting.name)
    if not (video := folder / f"{meeting.name}.mp4").exists():
        cast = cast_of(SCORING_PEOPLE, rng)
        write_video(video, frames(cast, directions(meeting, "arc", rng)), FPS)
    for name, options in ("text", []), ("video", ["--video", video]):
        answers = folder / f"{meeting.name}-{name}.csv"
        command = ["whom", "predict", corpus.transcripts[meeting.name], "-o", answers, *options]
        subprocess.run([*command, "--all-lines", "--players", "|".join(players)], check=True)
        rows = pd.read_csv(answers).query("task == 'sti' and label in @players")
        chances = pd.DataFrame(map(json.loads, rows.probabilities), rows.index)[list(players)]
        print(f"{name}: {(chances.idxmax(axis=1) == rows.label).mean():.1%} of {len(rows)} lines")


def print_speed(joints: np.ndarray) -> None:
    for hours in (1, 4):
        rng, steps = np.random.default_rng(0), int(hours * 3600 * FPS)
        turned = rng.integers((len(TILTS), len(PANS)), size=(steps, 6, 2))
        poses = poses_of(joints, np.arange(6), turned, rng)
        turns = [SpeechSpan(at, at + 4, int(rng.integers(6))) for at in range(0, hours * 3600, 5)]
        started = time.process_time()
        learn_attention(poses, turns)
        print(f"{hours} hour(s) of six people: {time.process_time() - started:.2f} CPU seconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps what is slow to make")
    parser.add_argument("--text", choices=("turns", "ready"), default="turns")
    parser.add_argument("--video", metavar="MEETING")
    arguments = parser.parse_args()
    if not (corpus := arguments.folder / "ami").exists():
        import_ami(SOURCE, corpus)
    with open_published(SOURCE) as published:
        meetings = {meeting.name: meeting for meeting in read_meetings(published)}
    if arguments.video:
        print_video_gain(arguments.folder, meetings[arguments.video])
    else:
        print_gains(arguments.folder, meetings, arguments.text)
        print_speed(joints_of_heads(arguments.folder))


if __name__ == "__main__":
    main()
