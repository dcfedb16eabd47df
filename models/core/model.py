"""What a kind of model must be able to do. docs/extending.md adds one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import torch

from models.core.card import ModelCard
from models.core.epochs import Epochs, OnEpoch
from models.core.logits import Logits
from pipeline.inputs.example import Example
from pipeline.talk.samples.types import Conversation
from pipeline.talk.transcripts.types import Reply, Utterance

OnProgress = Callable[[int], None]  # told how many more examples are done
Talks = Sequence[Sequence[Utterance]]  # the lines of each, with their labels


class Model(ABC):
    """`network` is a torch module. It holds the weights that are saved, and no others."""

    def __init__(self, card: ModelCard, network: Any) -> None:
        self.card, self.network = card, network

    @classmethod
    @abstractmethod
    def build(cls, card: ModelCard) -> Self:
        """A model to train."""

    @classmethod
    def build_for_loading(cls, card: ModelCard, folder: Path) -> Self:
        """A model for the weights in `folder` to be put into."""
        return cls.build(card)

    @abstractmethod
    def logits(self, examples: Sequence[Example], on_progress: OnProgress | None = None) -> Logits:
        """Uncalibrated, in the layout of `models.core.logits`, with a row per example."""

    def learn(self, train: Sequence[Example], val: Sequence[Example], on_epoch: OnEpoch) -> Epochs:
        """Train by `card.train`, and keep the best epoch's weights.

        A `BatchedModel` needs none: the shared trainer takes its place.
        """
        raise NotImplementedError

    def learn_replies(self, train: Talks, val: Talks) -> None:
        """Before `learn`, where `card.links_replies`. Each talk has some reply labels."""
        raise NotImplementedError

    def replies(self, conversation: Conversation) -> list[Reply]:
        """One for each line, where `card.links_replies`."""
        raise NotImplementedError

    def calibration_logits(self, val: Sequence[Example]) -> Logits:
        """The logits that the temperature is fitted on. A kind may first tune itself on `val`."""
        return self.logits(val)

    def adopt(self, card: ModelCard) -> None:
        """Before fine-tuning: `card` has the same `model` section, but may allow other answers."""
        self.card = card

    def as_saved(self, name: str, weights: torch.Tensor) -> torch.Tensor:
        """A kind may save some weights in lower precision."""
        return weights

    def save_extras(self, folder: Path) -> None:  # noqa: B027 (most kinds have none)
        """Write what `build_for_loading` needs besides the card and the weights."""

    def to(self, device: torch.device | str) -> None:
        self.network.to(device)

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device


def build_model(card: ModelCard) -> Model:
    return card.model.traits.model_class().build(card)
