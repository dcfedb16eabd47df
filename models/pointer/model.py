from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from models.core.batched_model import BatchedModel, logits_of
from models.core.calibration import calibrated_loss
from models.core.card import ModelCard
from models.core.language import load_encoder, load_tokenizer
from models.core.logits import Logits, among_present
from models.pointer.inputs import PointerInputs
from models.pointer.network import PointerNetwork
from models.pointer.text import NameTemplater
from pipeline.inputs.example import Example

_LANGUAGE_SHARES = (1.0, 0.85, 0.7, 0.55)


class PointerModel(BatchedModel):
    @classmethod
    def assemble(cls, card: ModelCard, language: str | Path, *, pretrained: bool) -> Self:
        if card.model.traits.is_baseline:
            return cls(card, PointerNetwork(card, None, head_is_trained=False))
        revision = card.model.revision
        tokenizer = load_tokenizer(language, revision)
        encoder, complete = load_encoder(
            language, mask_head=True, pretrained=pretrained, revision=revision
        )
        return cls(card, PointerNetwork(card, encoder, head_is_trained=complete), tokenizer)

    def inputs(self, examples: Sequence[Example]) -> PointerInputs:
        reads = self.tokenizer is not None
        templater = NameTemplater(self.tokenizer, self.max_tokens) if reads else None
        return PointerInputs(examples, self.card, templater, self.device)

    def adopt(self, card: ModelCard) -> None:
        """Everyone and Nobody may be gained or lost; a new answer starts with no say."""
        self.card = card
        network = PointerNetwork(card, self.network.language, head_is_trained=False)
        weights = self.network.state_dict()
        for name, wanted in network.state_dict().items():
            if weights[name].shape != wanted.shape:
                kept = min(len(weights[name]), len(wanted))
                wanted.zero_()[:kept] = weights[name][:kept]
                weights[name] = wanted
        network.load_state_dict(weights)
        self.network = network

    def calibration_logits(self, val: Sequence[Example]) -> Logits:
        whole = self.logits(val)
        if self.tokenizer is None:
            return whole
        wordless = logits_of(self, self.inputs(val), warming_up=True, most_views=1)
        share, logits = language_share(whole, among_present(wordless, val), val)
        self.network.scale_language(share)
        return logits


def language_share(whole: Logits, wordless: Logits, val: Sequence[Example]) -> tuple[float, Logits]:
    """How much of the language model's say to keep, and the logits then.

    From its second epoch it has seen the training answers, so training gives it too much.
    """
    possible = np.isfinite(whole)
    say = np.subtract(whole, wordless, out=np.zeros_like(whole), where=possible)
    mixes = {share: wordless + share * say for share in _LANGUAGE_SHARES}
    return min(mixes.items(), key=lambda mix: calibrated_loss(mix[1], val))
