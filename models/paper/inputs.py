"""Batches for the paper's network, with its player permutation and mirroring."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.core.batching import Batch, Rows, stacked_features, text_batch
from models.core.card import ModelCard
from models.core.settings import TrainSettings
from models.core.text import Template, longest_length
from models.paper.poses import mirror, speaker_view
from models.paper.text import NumberTemplater, spell
from pipeline.base.errors import refuse
from pipeline.inputs.example import Example


def check_roster_fits(game: str, players: int, card: ModelCard) -> None:
    slots = card.model.paper.max_players
    if players > slots:
        raise refuse(
            game,
            f"this game has {players} players, and the model has slots for {slots}",
            "Train with a larger model.paper.max_players, or with model.kind: pointer.",
        )


class PaperInputs:
    def __init__(
        self,
        examples: Sequence[Example],
        card: ModelCard,
        templater: NumberTemplater,
        device: torch.device,
    ) -> None:
        self._samples = [example.sample for example in examples]
        for sample in self._samples:
            check_roster_fits(sample.game, sample.players, card)
        self._slots = card.model.paper.max_players
        self.slots = np.full(len(examples), self._slots)
        self._templater = templater
        self._device = device
        views = [speaker_view(each, card.data.windows.steps, self._slots) for each in examples]
        self._keypoints, self._positions = (
            torch.from_numpy(np.stack(part)).to(device) for part in zip(*views, strict=True)
        )
        features = stacked_features(examples, card.feature_steps, card.feature_size)
        self._features = features.to(device)
        # Image features cannot be mirrored along with the positions.
        self._can_mirror = card.model.visual == "keypoints"

    @cached_property
    def _templates(self) -> list[Template]:
        return [self._templater.template(sample) for sample in self._samples]

    @cached_property
    def lengths(self) -> NDArray[np.int_]:
        return np.array([longest_length(template) for template in self._templates])

    def training_batch(
        self, rows: Rows, rng: np.random.Generator, settings: TrainSettings, with_text: bool = True
    ) -> tuple[Batch, Tensor]:
        numbers = self._own_numbers(rows)
        labels = []
        for row, renumbered in zip(rows, numbers, strict=True):
            sample = self._samples[row]
            if settings.permute:
                rng.shuffle(renumbered[: sample.players])
            label = sample.label
            assert label is not None
            labels.append(label if label < 0 else int(renumbered[label]))
        mirrored = (rng.random(len(rows)) < 0.5) & (settings.mirror and self._can_mirror)
        batch = self.batch(rows, numbers, mirrored, with_text)
        return batch, torch.tensor(labels, device=self._device)

    def scoring_batches(self, rows: Rows, with_text: bool = True) -> Iterator[Batch]:
        yield self.batch(rows, self._own_numbers(rows), np.zeros(len(rows), bool), with_text)

    def batch(
        self,
        rows: Rows,
        numbers: NDArray[np.int_],
        mirrored: NDArray[np.bool_],
        with_text: bool = True,
    ) -> Batch:
        """These examples with player p of row r called `numbers[r, p]`."""
        renamed = list(zip(rows, numbers.tolist(), strict=True))
        text = {}
        if with_text:
            tokens = [spell(self._templates[row], called) for row, called in renamed]
            text = text_batch(tokens, self._templater.tokenizer, self._device)
        speakers = [called[self._samples[row].speaker] for row, called in renamed]
        index = torch.as_tensor(rows, device=self._device)
        holders = torch.as_tensor(numbers.argsort(axis=1), device=self._device)
        keypoints, positions = self._keypoints[index], self._positions[index[:, None], holders]
        flip = torch.as_tensor(mirrored, device=self._device)
        keypoints[flip], positions[flip] = mirror(keypoints[flip], positions[flip])
        return text | {
            "keypoints": keypoints,
            "positions": positions,
            "speaker": torch.tensor(speakers, device=self._device),
            "features": self._features[index],
        }

    def _own_numbers(self, rows: Rows) -> NDArray[np.int_]:
        return np.tile(np.arange(self._slots), (len(rows), 1))
