"""The head that links each sentence to one of those before it, or to none."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.reader.replies.cues import PAIR_CUES, REACH, SENTENCE_CUES

STATE = 96
_PAIR, _TOPIC = 48, 96
_ROUNDS = 2
_DROPOUT = 0.15


def _stepping_back(values: Tensor) -> Tensor:
    """(sentence, step back, ...): the values of that earlier sentence, or zeros."""
    padded = functional.pad(values, (0, 0, REACH, 0))
    return torch.stack([padded[REACH - step : -step] for step in range(1, REACH + 1)], 1)


def _to_earlier(pairs: Tensor) -> Tensor:
    """(sentence, step on, ...): the same pairs, each beside its earlier sentence."""
    padded = functional.pad(pairs, (0, 0, 0, 0, 0, REACH)).unbind(1)
    return torch.stack([each[step : step + len(pairs)] for step, each in enumerate(padded, 1)], 1)


class _Pairs(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(STATE)
        self.ends = nn.Linear(STATE, 4 * _PAIR)
        self.cues = nn.Linear(PAIR_CUES + 2, _PAIR)

    def forward(self, states: Tensor, cues: Tensor) -> Tensor:
        later, earlier = self.ends(self.norm(states)).chunk(2, 1)
        added, factor = later[:, None].chunk(2, 2)
        other_added, other_factor = _stepping_back(earlier).chunk(2, 2)
        return (self.cues(cues) + added + other_added + factor * other_factor).relu()


class _Round(nn.Module):
    """Each sentence hears from the pairs that it is in, as the later one and as the earlier."""

    def __init__(self) -> None:
        super().__init__()
        self.pairs, self.gates = _Pairs(), nn.Linear(_PAIR, 4)
        self.update = nn.Sequential(
            nn.Linear(STATE + 4 * _PAIR, STATE), nn.GELU(), nn.Linear(STATE, STATE)
        )

    def forward(self, states: Tensor, cues: Tensor, exists: Tensor) -> Tensor:
        pairs = self.pairs(states, cues)
        back, on = ((self.gates(pairs) - 1).sigmoid() * exists[..., None]).chunk(2, 2)
        heard = [back.mT @ pairs, _to_earlier(on).mT @ _to_earlier(pairs)]
        change = self.update(torch.cat([states, *(each.flatten(1) / 3 for each in heard)], 1))
        return states + functional.dropout(change, _DROPOUT, self.training)


class ReplyHead(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_text = nn.Sequential(
            nn.Dropout(_DROPOUT),
            nn.Linear(width, 2 * STATE),
            nn.GELU(),
            nn.Linear(2 * STATE, STATE),
        )
        self.from_cues = nn.Linear(SENTENCE_CUES, STATE)
        self.topic = nn.Linear(width, _TOPIC)
        self.rounds = nn.ModuleList(_Round() for _ in range(_ROUNDS))
        self.pairs = _Pairs()
        self.link = nn.Sequential(nn.Linear(_PAIR, _PAIR), nn.GELU(), nn.Linear(_PAIR, 1))
        self.alone = nn.Sequential(nn.LayerNorm(STATE), nn.Linear(STATE, 2))

    def forward(self, vectors: Tensor, own: Tensor, cues: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits (sentence, none or step back); the logit of being out of place; the states."""
        exists = torch.arange(len(own))[:, None] >= torch.arange(1, REACH + 1)
        vectors = functional.normalize(vectors)
        likeness = [
            (_stepping_back(each) @ each[..., None]) * 4
            for each in (vectors, functional.normalize(self.topic(vectors * 8)))
        ]
        cues = torch.cat([cues, *likeness], 2)
        states = self.from_text(vectors * 12) + self.from_cues(own)
        for each in self.rounds:
            states = each(states, cues, exists)
        none, is_out_of_place = self.alone(states).T
        links = self.link(self.pairs(states, cues))[..., 0]
        # Nobody answers a sentence that is out of place, and it answers nobody.
        fits = functional.logsigmoid(-is_out_of_place)[:, None]
        links = (links + fits + _stepping_back(fits)[..., 0]).masked_fill(~exists, -torch.inf)
        return torch.cat([none[:, None] + 3, links], 1), is_out_of_place, states
