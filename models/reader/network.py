"""All that a `reader` model learns, and saves."""

from collections.abc import Sequence

import torch
from torch import nn

from models.core.card import ModelCard
from models.reader.addressee import AddresseeHead
from models.reader.body import Body
from models.reader.components import Components
from models.reader.library import ReadTalk
from models.reader.referent import ReferentHead


class ReaderNetwork(nn.Module):
    """Several heads for one task, which start apart and whose answers are averaged."""

    def __init__(self, card: ModelCard, width: int, heads: int) -> None:
        super().__init__()
        settings = card.model.reader
        self.of_words = Components(width, settings.components)
        self.of_sentences = Components(width, settings.components) if card.task == "sti" else None
        head = AddresseeHead if card.task == "sti" else ReferentHead
        self.members = nn.ModuleList(
            head(self.of_words.count, heads, settings.hidden_size) for _ in range(settings.members)
        )
        has_a_body = card.task == "sti" and card.uses_poses
        self.body = Body(gaze=card.model.gaze, gesture=card.model.gesture) if has_a_body else None

    def fit_components(self, talks: Sequence[ReadTalk]) -> None:
        self.of_words.fit_once(torch.cat([talk.reading.kept_states for talk in talks]))
        if self.of_sentences is not None:
            self.of_sentences.fit_once(torch.cat([talk.reading.sentence_states for talk in talks]))
