"""Models that read each example by itself, in batches, and so can use the shared trainer."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from models.core.batching import Inputs, sizes_of, sorted_batches
from models.core.card import ModelCard
from models.core.language import Tokenizer, longest_input
from models.core.logits import Logits, among_present, stacked_rows
from models.core.model import Model, OnProgress
from models.core.precision import language_precision
from pipeline.inputs.example import Example

_LANGUAGE = "language"
_BATCH_SIZE = 32


class BatchedModel(Model):
    """`network(batch, warming_up)` gives logits. It has `can_warm_up`, and `language` or None."""

    def __init__(self, card: ModelCard, network: Any, tokenizer: Tokenizer | None = None) -> None:
        super().__init__(card, network)
        self.tokenizer = tokenizer

    @classmethod
    @abstractmethod
    def assemble(cls, card: ModelCard, language: str | Path, *, pretrained: bool) -> Self:
        """`language` is a Hub name or a folder. Its weights are read only if `pretrained`."""

    @abstractmethod
    def inputs(self, examples: Sequence[Example]) -> Inputs:
        """Prepare `examples`, with their tensors where the network is."""

    @classmethod
    def build(cls, card: ModelCard) -> Self:
        model = cls.assemble(card, card.model.language_model, pretrained=True)
        if model.tokenizer is not None:
            model.card = card.model_copy(update={"model": card.model.with_commit()})
        return model

    @classmethod
    def build_for_loading(cls, card: ModelCard, folder: Path) -> Self:
        return cls.assemble(card, folder / _LANGUAGE, pretrained=False)

    def save_extras(self, folder: Path) -> None:
        if self.tokenizer is not None:
            self.network.language.config.save_pretrained(folder / _LANGUAGE)
            self.tokenizer.save_pretrained(folder / _LANGUAGE)

    @property
    def max_tokens(self) -> int:
        return min(self.card.model.max_tokens, longest_input(self.network.language, self.tokenizer))

    def logits(self, examples: Sequence[Example], on_progress: OnProgress | None = None) -> Logits:
        precision = self.card.model.scoring_precision
        with language_precision(self.network.language, precision, self.device):
            logits = logits_of(self, self.inputs(examples), on_progress=on_progress)
        return among_present(logits, examples)


@torch.inference_mode()
def logits_of(
    model: BatchedModel,
    inputs: Inputs,
    *,
    warming_up: bool = False,
    most_views: int | None = None,
    on_progress: OnProgress | None = None,
) -> Logits:
    """As the network gives them: slots that a game has no player for are not yet ruled out."""
    model.network.eval()
    batches, parts = sorted_batches(sizes_of(inputs, not warming_up), _BATCH_SIZE), []
    for rows in batches:
        views = islice(inputs.scoring_batches(rows, not warming_up), most_views)
        mean = torch.stack([model.network(each, warming_up).float() for each in views]).mean(0)
        parts.append(mean.cpu().numpy())
        if on_progress:
            on_progress(len(rows))
    return stacked_rows(parts)[np.concatenate(batches).argsort()]
