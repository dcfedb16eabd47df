from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from models.core.batched_model import BatchedModel
from models.core.card import ModelCard
from models.core.language import load_encoder, load_tokenizer
from models.paper.inputs import PaperInputs
from models.paper.network import PaperNetwork
from models.paper.text import NumberTemplater
from pipeline.base.errors import refuse
from pipeline.inputs.example import Example


class PaperModel(BatchedModel):
    @classmethod
    def assemble(cls, card: ModelCard, language: str | Path, *, pretrained: bool) -> Self:
        revision = card.model.revision
        tokenizer = load_tokenizer(language, revision)
        encoder: Any
        encoder, _ = load_encoder(
            language, mask_head=False, pretrained=pretrained, revision=revision
        )
        if getattr(encoder, "pooler", None) is not None:
            encoder.pooler = None  # only the state at the mask is read
        return cls(card, PaperNetwork(card, encoder, encoder.config.hidden_size), tokenizer)

    def inputs(self, examples: Sequence[Example]) -> PaperInputs:
        templater = NumberTemplater(self.tokenizer, self.max_tokens)
        return PaperInputs(examples, self.card, templater, self.device)

    def adopt(self, card: ModelCard) -> None:
        if card.other_answers != self.card.other_answers:
            saved = self.card.data.samples
            keys = ("everyone", "nobody") if card.task == "sti" else ("absent",)
            wanted = " and ".join(f"samples.{key} to {getattr(saved, key)}".lower() for key in keys)
            cause = "a paper model cannot gain or lose the answers Everyone, Nobody and Absent"
            raise refuse("train.init", cause, f"Set {wanted}.")
        self.card = card
