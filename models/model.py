"""A network together with what it takes to feed it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from models.core.batching import Inputs
from models.core.card import ModelCard
from models.core.language import Tokenizer, load_encoder, load_tokenizer, longest_input
from models.paper.inputs import PaperInputs
from models.paper.network import PaperNetwork
from models.paper.text import NumberTemplater
from models.pointer.inputs import PointerInputs
from models.pointer.network import PointerNetwork
from models.pointer.text import NameTemplater
from pipeline.inputs.example import Example


@dataclass
class Model:
    card: ModelCard
    network: PaperNetwork | PointerNetwork
    tokenizer: Tokenizer | None

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def inputs(self, examples: Sequence[Example]) -> Inputs:
        """Tokenise `examples` and put their tensors where the network is."""
        if self.tokenizer is None:
            return PointerInputs(examples, self.card, None, self.device)
        limit = min(
            self.card.model.max_tokens, longest_input(self.network.language, self.tokenizer)
        )
        if isinstance(self.network, PaperNetwork):
            numbers = NumberTemplater(self.tokenizer, limit)
            return PaperInputs(examples, self.card, numbers, self.device)
        return PointerInputs(examples, self.card, NameTemplater(self.tokenizer, limit), self.device)


def build_model(card: ModelCard, *, language: Path | None = None, pretrained: bool = True) -> Model:
    """A model to train or, without `pretrained`, to load weights into.

    `language` is a folder with a configuration and tokenizer, in place of the card's name.
    """
    kind = card.model.kind
    if kind == "turns":
        return Model(card, PointerNetwork(card, None, head_is_trained=False), None)
    name = language or card.model.language_model
    tokenizer = load_tokenizer(name)
    encoder: Any
    encoder, complete = load_encoder(name, mask_head=kind == "pointer", pretrained=pretrained)
    if kind == "pointer":
        return Model(card, PointerNetwork(card, encoder, head_is_trained=complete), tokenizer)
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None  # only the state at the mask is read
    return Model(card, PaperNetwork(card, encoder, encoder.config.hidden_size), tokenizer)
