"""Validation accuracy against training time, for `pointer` and `paper` on one language model.

    python -m benchmarks.learning_curves FOLDER [--kind pointer|paper] [--minutes 30]

trains each kind that FOLDER has no curve of, on MPP of werewolf-youtube, and draws them there.
Time is the processor's, on one thread, so a busy machine changes little. Scoring is not counted.
"""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from matplotlib.figure import Figure

from benchmarks.samples import card_for, preset_with, text_examples
from models.core.batching import Rows
from models.core.logits import answers, labels_of
from models.core.model import build_model
from models.training.trainer import Trainer
from pipeline.base.errors import notice

# Over the `cpu` preset. A constant rate, so that no point of a curve depends on when it ends.
SHARED = {
    "samples.context_before": 5,
    "samples.context_after": 5,
    "model.visual": "none",
    "model.max_tokens": 128,
    "model.pointer.name_draws": 1,
    "train.schedule": "constant",
    "train.frozen_layers": 6,
    "train.language_learning_rate": 2e-5,
}
KINDS = {"pointer": {}, "paper": {"train.warmup_epochs": 0, "train.learning_rate": 1e-4}}
SCORED_AT = (0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)  # shares of the time


def batches_forever(trainer: Trainer) -> Iterator[Rows]:
    while True:
        yield from trainer.epoch_batches()
        trainer.position.epoch, trainer.position.step = trainer.position.epoch + 1, 0


def curve(kind: str, minutes: float) -> list[tuple[float, float]]:
    settings = SHARED | KINDS[kind] | {"model.kind": kind}
    params = preset_with("cpu", settings)
    card = card_for(params, "mpp", "werewolf-youtube")
    train, val = text_examples(card, "train"), text_examples(card, "val")
    torch.manual_seed(0)
    trainer = Trainer(build_model(card), train, val, params.train, torch.device("cpu"))
    batches, spent, points = batches_forever(trainer), 0.0, []
    for share in SCORED_AT:
        trainer.set_training()
        started = time.process_time() - spent
        while (spent := time.process_time() - started) < share * minutes * 60:
            trainer.step(next(batches))
        accuracy = float((answers(trainer.validation_logits()) == labels_of(val)).mean())
        notice(
            f"{kind}: {accuracy:.1%} at {spent / 60:.1f} min, epoch {trainer.position.epoch + 1}"
        )
        points.append((spent / 60, accuracy))
    return points


def draw(folder: Path) -> None:
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    for kind in KINDS:
        if (path := folder / f"{kind}.json").exists():
            minutes, accuracies = zip(*json.loads(path.read_text()), strict=True)
            axes.plot(minutes, [100 * each for each in accuracies], marker="o", label=kind)
    axes.set(xlabel="minutes of training on one core", ylabel="validation accuracy (%)")
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(folder / "learning-curves.png", dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kind", choices=KINDS)
    parser.add_argument("--minutes", type=float, default=30)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for kind in [arguments.kind] if arguments.kind else KINDS:
        if not (path := arguments.folder / f"{kind}.json").exists():
            path.write_text(json.dumps(curve(kind, arguments.minutes)))
    draw(arguments.folder)


if __name__ == "__main__":
    main()
