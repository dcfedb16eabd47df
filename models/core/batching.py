"""Batches of samples of about the same size, so that little of each is padding."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.core.language import Tokenizer
from models.core.settings import TrainSettings
from pipeline.base.errors import refuse
from pipeline.inputs.example import Example

Batch = dict[str, Tensor]
Rows = NDArray[np.intp]

# Sorting whole epochs would put the same samples together every time.
_BATCHES_SORTED_TOGETHER = 32
# Groups of up to this many share batches freely. Larger ones go with those of about their size.
_USUAL_PLAYERS = 8


class Inputs(Protocol):
    """Examples, prepared once for one kind of network. Text is tokenised at its first use."""

    slots: NDArray[np.int_]  # the players that each example takes room for

    @property
    def lengths(self) -> NDArray[np.int_]:
        """Tokens per example."""

    def training_batch(
        self, rows: Rows, rng: np.random.Generator, settings: TrainSettings, with_text: bool = True
    ) -> tuple[Batch, Tensor]:
        """A fresh draw of these examples, and their labels as in `Question.label`."""

    def scoring_batches(self, rows: Rows, with_text: bool = True) -> Iterator[Batch]:
        """The fixed views of these examples whose scores are averaged."""


def sizes_of(inputs: Inputs, with_text: bool) -> NDArray[np.int_]:
    """What batches are sorted by: the class of the group's size, and then the text's length."""
    size_class = np.ceil(np.log2(np.maximum(inputs.slots / _USUAL_PLAYERS, 1))).astype(int)
    return size_class * (inputs.lengths.max() + 1) + inputs.lengths if with_text else size_class


def shuffled_batches(lengths: NDArray[np.int_], size: int, rng: np.random.Generator) -> list[Rows]:
    order = rng.permutation(len(lengths))
    pool = size * _BATCHES_SORTED_TOGETHER
    pools = [order[first : first + pool] for first in range(0, len(order), pool)]
    order = np.concatenate([rows[np.argsort(lengths[rows], kind="stable")] for rows in pools])
    batches = _chunks(order, size)
    # Batch norm cannot train on one sample.
    if len(batches[-1]) == 1:
        batches[-1] = np.append(batches[-1], order[max(len(order) - 2, 0)])
    return [batches[index] for index in rng.permutation(len(batches))]


def sorted_batches(lengths: NDArray[np.int_], size: int) -> list[Rows]:
    return _chunks(np.argsort(lengths, kind="stable"), size)


def _chunks(order: Rows, size: int) -> list[Rows]:
    return [order[first : first + size] for first in range(0, len(order), size)]


def padded(rows: Sequence[Sequence[int]], fill: int, device: torch.device) -> Tensor:
    matrix = np.full((len(rows), max(map(len, rows))), fill)
    for target, row in zip(matrix, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(matrix).to(device)


def text_batch(tokens: Sequence[list[int]], tokenizer: Tokenizer, device: torch.device) -> Batch:
    mask = tokenizer.mask_token_id
    return {
        "input_ids": padded(tokens, tokenizer.pad_token_id, device),
        "attention_mask": padded([[1] * len(row) for row in tokens], 0, device),
        "mask_index": torch.tensor([row.index(mask) for row in tokens], device=device),
    }


def stacked_features(examples: Sequence[Example], steps: int, size: int) -> Tensor:
    """(example, step, feature) of image features, zero where missing."""
    features = np.zeros((len(examples), steps, size), np.float32)
    for row, example in enumerate(examples):
        if size and example.features is not None:
            if example.features.shape != (steps, size):
                cause = f"its image features are {example.features.shape}, not {(steps, size)}"
                fix = "Use the features that the model was trained on."
                raise refuse(example.sample.game, cause, fix)
            features[row] = np.nan_to_num(example.features)
    return torch.from_numpy(features)
