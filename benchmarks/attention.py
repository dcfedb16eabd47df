"""What the body part adds to a text model on AMI, with each recording left out in turn.

    python -m benchmarks.body_gain [--text turns | --text PRESET] [--with-test]

The keypoints are synthetic, made from real gaze labels. Both parts are trained without the
recording, which is then scored under new seatings, one for a whole meeting at a time. The target is
2 points on average on lines to one person, with no recording below -2.
"""

import argparse
import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from benchmarks.common import DATA
from models.core.card import ModelCard, TrainedOn
from models.core.logits import OTHER_COLUMNS, Logits, answers, labels_of
from models.reader.body import Body, fit_body, misnamed
from models.training.fit import baseline_card, fit
from pipeline.base.errors import muted
from pipeline.base.machine import load_machine
from pipeline.corpus.read import read_corpus
from pipeline.corpus.types import Game
from pipeline.inputs.example import Example
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording_corpus import game_recordings
from pipeline.inputs.windows.cut import cut_windows
from pipeline.inputs.windows.settings import WindowSettings
from pipeline.people.players.run import find_players
from pipeline.people.players.settings import PlayerSettings
from pipeline.people.pose.geometry import bounding_boxes
from pipeline.people.pose.tracks import Tracks
from pipeline.sources.labelled.ami import import_ami
from pipeline.sources.labelled.ami_files import Meeting, read_meetings
from pipeline.sources.labelled.ami_poses import simulate_keypoints
from pipeline.sources.labelled.published import open_published
from pipeline.sources.simulated.figures import FPS
from pipeline.sources.simulated.room import LAYOUTS
from stages.tools.study import preset_path
from stages.tools.sweep.overrides import overridden

SOURCE = DATA / "sources" / "ami-annotations.zip"
TEST_GROUP = "IS1008"
# It has no gaze labels, so it is never left out, and can choose the text model's epoch.
CHOOSING_GROUP = "ES2009"
SEATINGS = 12  # for each left-out meeting
NEEDED_MEAN, NEEDED_WORST = 2, -2
SETTINGS = {
    "samples.sti_lines": "all",
    "samples.everyone": True,
    "samples.context_before": 10,
    "samples.context_after": 10,
    "model.visual": "none",
}


@dataclass(frozen=True)
class Ami:
    games: dict[str, Game]
    meetings: dict[str, Meeting]
    examples: list[Example]
    windows: WindowSettings

    def of_groups(self, groups: Iterable[str]) -> list[Example]:
        wanted = set(groups)
        return [each for each in self.examples if self.games[each.sample.game].recording in wanted]

    def with_gaze(self, groups: Iterable[str]) -> list[Example]:
        return [each for each in self.of_groups(groups) if self.meetings[each.sample.game].gazes]

    def posed(self, examples: Sequence[Example], seed: int, **how) -> list[Example]:
        def poses_of(game: Game):
            keypoints = simulate_keypoints(self.meetings[game.name], seed, **how)
            step, player = np.nonzero(np.isfinite(keypoints).any((2, 3)))
            found = keypoints[step, player]
            tracks = Tracks(FPS, len(keypoints), step, player, bounding_boxes(found), found)
            named = replace(game, pose_ids_are_players=True)
            return find_players(tracks, named, (), PlayerSettings()).poses

        samples, games = [each.sample for each in examples], list(self.games.values())
        with muted():
            windows, _ = cut_windows(samples, games, poses_of, self.windows)
        return [replace(each, window=new) for each, new in zip(examples, windows, strict=True)]


def text_card(text: str) -> ModelCard:
    preset = preset_path("demo" if text == "turns" else text).read_text(encoding="utf-8")
    params = overridden(preset, SETTINGS).params
    card = ModelCard(
        task="sti",
        model=params.model,
        data=params.data,
        train=params.train,
        trained_on=TrainedOn(corpus="ami"),
    )
    return baseline_card(card) if text == "turns" else card


def load_ami(card: ModelCard) -> Ami:
    with open_published(SOURCE) as published:
        meetings = {meeting.name: meeting for meeting in read_meetings(published)}
    with TemporaryDirectory() as temporary:
        corpus = read_corpus(import_ami(SOURCE, Path(temporary) / "ami"))
        examples = prepare_examples(
            game_recordings(corpus, corpus.games), "sti", card.data, "none", load_machine()
        )
    return Ami({game.name: game for game in corpus.games}, meetings, examples, card.data.windows)


def text_logits(ami: Ami, card: ModelCard, group: str) -> tuple[list[Example], Logits, Logits]:
    """The examples that fit the body, their logits, and those of the left-out group."""
    rest = {meeting.group for meeting in ami.meetings.values()} - {group, TEST_GROUP}
    train, val = ami.of_groups(rest - {CHOOSING_GROUP}), ami.of_groups([CHOOSING_GROUP])
    model = fit(card, train, val, torch.device("cpu"))
    fitting, left_out = ami.with_gaze(rest), ami.with_gaze([group])
    temperature = model.card.temperature
    return fitting, model.logits(fitting) / temperature, model.logits(left_out) / temperature


def accuracies(logits: Logits, examples: Sequence[Example]) -> np.ndarray:
    """In points: of lines to one person among the players, and of all lines among all answers."""
    labels = labels_of(examples)
    among_players = logits[:, :-OTHER_COLUMNS].argmax(1) == labels
    return 100 * np.array([among_players[labels >= 0].mean(), (answers(logits) == labels).mean()])


def fitted_body(examples: Sequence[Example], logits: Logits) -> Body:
    torch.manual_seed(0)
    fit_body(body := Body(), examples, logits)
    return body


def left_out_row(ami: Ami, card: ModelCard, group: str) -> list[float]:
    fitting, fitting_logits, logits = text_logits(ami, card, group)
    body = fitted_body(ami.posed(fitting, 0), fitting_logits)
    strangers = {
        layout: fitted_body(
            ami.posed(fitting, 0, layouts=[each for each in LAYOUTS if each != layout]),
            fitting_logits,
        )
        for layout in LAYOUTS
    }
    examples, rng = ami.with_gaze([group]), np.random.default_rng(0)
    text = accuracies(logits, examples)
    gains = []
    for seating in range(SEATINGS):
        layout = list(LAYOUTS)[seating % len(LAYOUTS)]
        posed = ami.posed(examples, 1 + seating, layouts=[layout], seating_seconds=math.inf)
        cases = (body, posed), (strangers[layout], posed), (body, [misnamed(e, rng) for e in posed])
        gains.append([accuracies(b.added_to(logits, each), each) - text for b, each in cases])
    (to_one, all_lines), (new_layout, _), (wrong_names, _) = np.mean(gains, axis=0)
    worst = min(gain[0][0] for gain in gains)
    lines = (labels_of(examples) >= 0).sum()
    return [lines, text[0], to_one, worst, new_layout, wrong_names, all_lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", default="turns", help="turns, or the name of a preset")
    parser.add_argument("--with-test", action="store_true", help=f"also score {TEST_GROUP}")
    arguments = parser.parse_args()
    card = text_card(arguments.text)
    ami = load_ami(card)
    groups = sorted({meeting.group for meeting in ami.meetings.values() if meeting.gazes})
    print(f"Synthetic keypoints. Gains in points over {arguments.text}, for {SEATINGS} seatings.")
    print(
        "| left out | lines to one person | text alone | gain | worst seating "
        "| layout never trained on | bodies misnamed | gain with Everyone |\n" + "|---" * 8 + "|"
    )
    rows = []
    for group in groups if arguments.with_test else [g for g in groups if g != TEST_GROUP]:
        rows.append(left_out_row(ami, card, group))
        _print_row(group, rows[-1])
    _print_row("mean", np.mean(rows, axis=0))
    gains = [row[2] for row in rows]
    if np.mean(gains) < NEEDED_MEAN or min(gains) < NEEDED_WORST:
        sys.exit("The target is missed.")


def _print_row(name: str, row: Sequence[float]) -> None:
    gains = " | ".join(f"{gain:+.1f}" for gain in row[2:])
    print(f"| {name} | {row[0]:.0f} | {row[1]:.1f} | {gains} |", flush=True)


if __name__ == "__main__":
    main()
