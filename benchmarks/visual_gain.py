"""Does the paper's model learn from poses? A test on simulated games.

    python -m benchmarks.visual_gain

It trains the `paper-demo` preset, so permutation, mirroring and the warm-up are on. With poses the
model must beat its language-only variant by 15 points, and lose that gain when the windows are
dealt out to the wrong samples. The data is synthetic.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.samples import card_for, preset_with
from models.core.card import ModelCard
from models.evaluation.metrics import summary_line
from models.evaluation.scores import evaluate
from models.training.fit import baseline_card, fit
from pipeline.base.devices import choose_device
from pipeline.base.machine import load_machine
from pipeline.corpus.read import read_corpus
from pipeline.corpus.types import SPLITS
from pipeline.inputs.example import Example
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording_corpus import game_recordings
from pipeline.sources.demo.build import build_demo
from stages.params import Params

TASK = "sti"
NEEDED_GAIN = 0.15
SETTINGS: dict[str, object] = {"demo.rendered_games": 0}


def shuffled(examples: list[Example]) -> list[Example]:
    """Each sample gets the window of another with as many players and the same speaker."""
    rng, alike = np.random.default_rng(0), defaultdict(list)
    for example in examples:
        alike[example.sample.players, example.sample.speaker].append(example)
    return [
        replace(example, window=group[other].window)
        for group in alike.values()
        for example, other in zip(group, rng.permutation(len(group)), strict=True)
    ]


def simulated_splits(params: Params) -> list[list[Example]]:
    with TemporaryDirectory() as temporary:
        build_demo(Path(temporary) / "demo", params.demo)
        corpus = read_corpus(Path(temporary) / "demo")
        splits = [[game for game in corpus.games if game.split == split] for split in SPLITS]
        return [
            prepare_examples(
                game_recordings(corpus, games), TASK, params.data, "keypoints", load_machine()
            )
            for games in splits
        ]


def score(name: str, card: ModelCard, splits: list[list[Example]]) -> dict[str, float]:
    train, val, test = splits
    scores, _ = evaluate(fit(card, train, val, choose_device(load_machine())), test)
    print(summary_line(name, scores, synthetic=True), flush=True)
    return scores


def main() -> None:
    params = preset_with("paper-demo", SETTINGS)
    splits = simulated_splits(params)
    card = card_for(params, TASK, "demo")
    without_poses = preset_with("paper-demo", SETTINGS | {"model.visual": "none"})
    posed = score("with poses", card, splits)
    plain = score("language only", card_for(without_poses, TASK, "demo"), splits)
    mixed = score("windows shuffled", card, [shuffled(each) for each in splits])
    score("turns", baseline_card(card), splits)
    gain, shuffled_gain = (each["accuracy"] - plain["accuracy"] for each in (posed, mixed))
    print(f"gain {100 * gain:+.1f} points; shuffled, {100 * shuffled_gain:+.1f}")
    if gain < NEEDED_GAIN or shuffled_gain > NEEDED_GAIN / 3:
        sys.exit("The target is missed.")


if __name__ == "__main__":
    main()
