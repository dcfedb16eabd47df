"""All that a `reader` model learns, and saves."""

from collections.abc import Sequence

import torch
from torch import nn

from models.core.card import ModelCard
from models.reader.addressee import AddresseeHead
from models.reader.body import Body
from models.reader.calls import Calls
from models.reader.components import Components
from models.reader.library import HeardTalk, ReadTalk
from models.reader.referent import ReferentHead
from models.reader.replies.model import Replies


class ReaderNetwork(nn.Module):
    """Several heads for one task, which start apart and whose answers are averaged."""

    def __init__(self, card: ModelCard, width: int, heads: int, replies: Replies | None) -> None:
        super().__init__()
        settings = card.model.reader
        self.components = Components(width, settings.components)
        if card.task == "sti":
            self.calls = Calls(width)
        self.replies = replies
        head = AddresseeHead if card.task == "sti" else ReferentHead
        self.members = nn.ModuleList(
            head(self.components.count, heads, settings.hidden_size)
            for _ in range(settings.members)
        )
        has_a_body = card.task == "sti" and card.uses_poses and not card.heeds_attention
        self.body = Body(gaze=card.model.gaze, gesture=card.model.gesture) if has_a_body else None

    def fit_components(self, talks: Sequence[ReadTalk | HeardTalk]) -> None:
        states = [e.states if isinstance(e, HeardTalk) else e.reading.kept_states for e in talks]
        self.components.fit_once(torch.cat(states))
