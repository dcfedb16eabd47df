"""Training samples a second of the `paper-cpu` preset, against plain loops in the same run.

    python -m benchmarks.training_speed [--samples 128] [--precision fp32]

A plain loop draws random batches, tokenises each draw afresh, runs the whole language model
through transformers in fp32, and uses PyTorch's default Adam. One trains every layer, and one
freezes those that the preset does. All train the same network on the same samples of
werewolf-youtube, in alternating rounds. The target is 2.5 times the first.
"""

import argparse
import time
from collections.abc import Callable
from unittest.mock import patch

import numpy as np
import torch
from torch.nn import functional

from benchmarks.samples import card_for, preset_with, text_examples
from models.core.card import ModelCard
from models.core.language import freeze_lower_layers
from models.core.model import build_model
from models.training.trainer import Trainer
from pipeline.base.devices import choose_device
from pipeline.base.machine import load_machine
from pipeline.inputs.example import Example

ROUNDS = 4


def plain_loop(
    card: ModelCard, examples: list[Example], device: torch.device, frozen_layers: int
) -> Callable:
    model, settings, rng = build_model(card), card.train, np.random.default_rng(0)
    assert settings is not None
    model.network.to(device).train()
    freeze_lower_layers(model.network.language, frozen_layers)
    optimizer = torch.optim.Adam(model.network.parameters(), settings.language_learning_rate)
    batches = np.array_split(rng.permutation(len(examples)), len(examples) // settings.batch_size)

    @patch("models.core.language_layers.BERT_LIKE", ())
    def train(part: slice) -> None:
        for rows in batches[part]:
            inputs = model.inputs([examples[row] for row in rows])
            batch, labels = inputs.training_batch(np.arange(len(rows)), rng, settings)
            functional.cross_entropy(model.network(batch), labels).backward()
            optimizer.step()
            optimizer.zero_grad()

    return train


def our_loop(card: ModelCard, examples: list[Example], device: torch.device) -> Callable:
    assert card.train is not None
    trainer = Trainer(build_model(card), examples, [], card.train, device)
    trainer.set_training()
    batches = trainer.epoch_batches()
    return lambda part: [trainer.step(rows) for rows in batches[part]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=128)
    # By default the ratio owes nothing to the processor's bf16 instructions.
    parser.add_argument("--precision", choices=("fp32", "auto"), default="fp32")
    arguments = parser.parse_args()
    settings = {"model.visual": "none", "train.precision": arguments.precision}
    params = preset_with("paper-cpu", settings)
    card = card_for(params, "mpp", "werewolf-youtube")
    found = text_examples(card, "train")
    rows = np.random.default_rng(0).permutation(len(found))[: arguments.samples]
    examples, device = [found[row] for row in rows], choose_device(load_machine())

    loops = {
        "plain": plain_loop(card, examples, device, 0),
        "plain, frozen alike": plain_loop(card, examples, device, params.train.frozen_layers),
        "whom": our_loop(card, examples, device),
    }
    seconds = dict.fromkeys(loops, 0.0)
    for turn in range(ROUNDS):
        for name, loop in loops.items():
            started = time.perf_counter()
            loop(slice(turn, None, ROUNDS))
            seconds[name] += time.perf_counter() - started
    for name, taken in seconds.items():
        ratio = "" if name == "whom" else f"; whom is {taken / seconds['whom']:.2f} times as fast"
        print(f"{name}: {len(examples) / taken:.2f} samples a second on {device}{ratio}")


if __name__ == "__main__":
    main()
