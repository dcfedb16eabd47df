"""Batches for the pointer network."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.core.added import pose_cues, word_cues
from models.core.batching import Batch, Rows, padded, stacked_features, text_batch
from models.core.card import ModelCard
from models.core.settings import TrainSettings
from models.pointer.body import BODY_FEATURES, body_features
from models.pointer.text import NamedText, NameTemplater
from models.pointer.turns import turn_features
from pipeline.inputs.example import Example

# Some draws hide the poses, so that one model also serves games that have none.
_POSES_HIDDEN = 0.15


class PointerInputs:
    """Cues are kept with a row per player present, and a batch is as wide as its largest group."""

    def __init__(
        self,
        examples: Sequence[Example],
        card: ModelCard,
        templater: NameTemplater | None,
        device: torch.device,
    ) -> None:
        self._samples = [example.sample for example in examples]
        self._device = device
        self._templater = templater
        self._name_draws = card.model.pointer.name_draws
        self.slots = np.array([sample.players for sample in self._samples])
        self._first_rows = self.slots.cumsum() - self.slots
        self._by_player, self._by_example = (
            {name: tensor.to(device) for name, tensor in part.items()}
            for part in _tensors(examples, card)
        )

    @cached_property
    def lengths(self) -> NDArray[np.int_]:
        return np.array([len(text) for text in self._texts] or [0] * len(self._samples))

    def training_batch(
        self, rows: Rows, rng: np.random.Generator, settings: TrainSettings, with_text: bool = True
    ) -> tuple[Batch, Tensor]:
        batch = self._cues(rows)
        if with_text and self._templater:
            batch |= self._text(rows, rng if settings.permute else 0)
        shown = torch.as_tensor(rng.random(len(rows)) >= _POSES_HIDDEN, device=self._device)
        batch["has_poses"] &= shown
        labels = [self._samples[row].label for row in rows]
        return batch, torch.tensor(labels, device=self._device)

    def scoring_batches(self, rows: Rows, with_text: bool = True) -> Iterator[Batch]:
        cues = self._cues(rows)
        if with_text and self._templater:
            yield from (cues | self._text(rows, draw) for draw in range(self._name_draws))
        else:
            yield cues

    @cached_property
    def _texts(self) -> list[NamedText]:
        return [
            NamedText(self._templater.template(sample), sample.players, self._templater)
            for sample in self._samples
            if self._templater
        ]

    def _cues(self, rows: Rows) -> Batch:
        slots = np.arange(self.slots[rows].max())
        present = slots < self.slots[rows, None]
        # An empty slot repeats the first player's cues, and the network ignores it.
        places = torch.as_tensor(
            self._first_rows[rows, None] + slots * present, device=self._device
        )
        index = torch.as_tensor(rows, device=self._device)
        return {
            "present": torch.as_tensor(present, device=self._device),
            **{name: tensor[places] for name, tensor in self._by_player.items()},
            **{name: tensor[index] for name, tensor in self._by_example.items()},
        }

    def _text(self, rows: Rows, draw: np.random.Generator | int) -> Batch:
        """A numbered draw gives a sample the same names in whatever batch it stands."""
        assert self._templater is not None
        texts = [self._texts[row] for row in rows]
        tokens, names = zip(
            *(each.draw(np.random.default_rng(draw)) for each in texts), strict=True
        )
        return {
            **text_batch(tokens, self._templater.tokenizer, self._device),
            "names": padded(names, 0, self._device),
            "owners": padded([text.owners.tolist() for text in texts], -1, self._device),
        }


def _whole_line(example: Example) -> str | None:
    """Only for a pronoun that is a whole word: a masked name is the answer, and stays hidden."""
    if example.conversation and example.sample.task == "pcr" and example.rules == "whom":
        return example.conversation.lines[example.sample.line].text
    return None


def _tensors(examples: Sequence[Example], card: ModelCard) -> tuple[Batch, Batch]:
    """Those with a row per player of each example, and those with one per example."""
    turns = np.concatenate([turn_features(each.sample, _whole_line(each)) for each in examples])
    steps = card.data.windows.steps if card.uses_poses else 0
    body = np.zeros((len(turns), steps, BODY_FEATURES), np.float32)
    has_poses = np.zeros(len(examples), bool)
    # Crops stand in for the keypoints, and leave only the seating.
    keypoints = card.model.visual == "keypoints"
    gaze, gesture = keypoints and card.model.gaze, keypoints and card.model.gesture
    first = 0
    for row, example in enumerate(examples):
        sample, window = example.sample, example.window
        if card.uses_poses and window is not None and window.state.any():
            has_poses[row] = True
            features = body_features(window, sample.speaker, gaze=gaze, gesture=gesture)
            body[first : first + sample.players] = features
        first += sample.players
    if card.model.additions:
        turns = np.concatenate([turns, word_cues(card, examples)], axis=-1)
        body = np.concatenate([body, pose_cues(card, examples, steps)], axis=-1)
    images = stacked_features(examples, card.feature_steps, card.feature_size).mean(dim=1)
    by_player = {"turns": torch.as_tensor(turns), "body": torch.as_tensor(body)}
    return by_player, {"has_poses": torch.as_tensor(has_poses), "features": images}
