"""Batches for the pointer network."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.core.batching import Batch, Rows, padded, stacked_features, text_batch
from models.core.card import ModelCard
from models.core.settings import TrainSettings
from models.pointer.body import BODY_FEATURES, body_features
from models.pointer.text import NamedText, NameTemplater
from models.pointer.turns import TURN_FEATURES, turn_features
from pipeline.inputs.example import Example

# Some draws hide the poses, so that one model also serves games that have none.
_POSES_HIDDEN = 0.15


class PointerInputs:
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
        self._name_draws = card.model.pointer.name_draws if templater else 1
        self._texts = [
            NamedText(templater.template(sample), sample.players, templater)
            for sample in self._samples
            if templater
        ]
        self.lengths = np.array([len(text) for text in self._texts] or [0] * len(examples))
        self._tensors = {name: each.to(device) for name, each in _tensors(examples, card).items()}

    def training_batch(
        self, rows: Rows, rng: np.random.Generator, settings: TrainSettings
    ) -> tuple[Batch, Tensor]:
        batch = self._batch(rows, rng if settings.permute else 0)
        shown = torch.as_tensor(rng.random(len(rows)) >= _POSES_HIDDEN, device=self._device)
        batch["has_poses"] &= shown
        labels = [self._samples[row].label for row in rows]
        return batch, torch.tensor(labels, device=self._device)

    def scoring_batches(self, rows: Rows) -> list[Batch]:
        return [self._batch(rows, draw) for draw in range(self._name_draws)]

    def _batch(self, rows: Rows, draw: np.random.Generator | int) -> Batch:
        """A numbered draw gives a sample the same names in whatever batch it stands."""
        index = torch.as_tensor(rows, device=self._device)
        batch = {name: tensor[index] for name, tensor in self._tensors.items()}
        if self._templater is None:
            return batch
        texts = [self._texts[row] for row in rows]
        tokens, names = zip(
            *(each.draw(np.random.default_rng(draw)) for each in texts), strict=True
        )
        name_tokens = padded(names, 0, self._device)
        spare = batch["present"].shape[1] - name_tokens.shape[1]
        return batch | {
            **text_batch(tokens, self._templater.tokenizer, self._device),
            "names": functional.pad(name_tokens, (0, spare)),
            "owners": padded([text.owners.tolist() for text in texts], -1, self._device),
        }


def _tensors(examples: Sequence[Example], card: ModelCard) -> Batch:
    count, slots = len(examples), max(example.sample.players for example in examples)
    steps = card.data.windows.steps if card.uses_poses else 0
    present = np.zeros((count, slots), bool)
    has_poses = np.zeros(count, bool)
    turns = np.zeros((count, slots, TURN_FEATURES), np.float32)
    body = np.zeros((count, slots, steps, BODY_FEATURES), np.float32)
    # Crops stand in for the keypoints, and leave only the seating.
    keypoints = card.model.visual == "keypoints"
    gaze, gesture = keypoints and card.model.gaze, keypoints and card.model.gesture
    for row, example in enumerate(examples):
        sample, window = example.sample, example.window
        present[row, : sample.players] = True
        turns[row, : sample.players] = turn_features(sample)
        if card.uses_poses and window is not None and window.state.any():
            has_poses[row] = True
            features = body_features(window, sample.speaker, gaze=gaze, gesture=gesture)
            body[row, : sample.players] = features
    arrays = {"present": present, "has_poses": has_poses, "turns": turns, "body": body}
    images = stacked_features(examples, card.feature_steps, card.feature_size).mean(dim=1)
    return {name: torch.as_tensor(array) for name, array in arrays.items()} | {"features": images}
