"""Reply links for a whole talk, from a sentence encoder that is trained for them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.ndimage import convolve1d
from torch import Tensor, nn

from models.core.language_layers import last_states
from models.reader.bert import Bert
from models.reader.replies.cues import NAME, REACH, Array, Said, cues_of, earlier
from models.reader.replies.network import ReplyHead
from models.reader.script import Script
from pipeline.talk.transcripts.types import NO_REPLY, Reply

PLAYER_CUES = 9
_FADE = 0.8  # the share of its weight that a link keeps, a sentence further on
_END_TOKENS = 16  # of a longer sentence, this many are read at each end
_TEXTS_AT_ONCE = 128
# Below a half, as labellers miss many links. It was chosen for F1 on the validation meetings.
_LEAST_FOR_A_LINK = 0.35


@dataclass(frozen=True)
class Links:
    said: Sequence[Said]
    chances: Array  # (sentence, step back): it answers that earlier sentence
    out_of_place: Array  # (sentence,): the probability that it is not about what the others say
    vectors: Tensor  # (sentence, feature), from the encoder
    states: Tensor  # (sentence, feature), from the head

    def by_line(self) -> list[Reply]:
        """A line may hold several replies. Its link is the likeliest of them."""
        speakers = {each.line: each.speaker for each in self.said}
        links: list[dict[int, float]] = [{} for _ in speakers]
        for place, chances in enumerate(self.chances.tolist()):
            line, to_lines = self.said[place].line, defaultdict[int, float](float)
            for other, chance in zip(
                self.said[max(place - REACH, 0) : place][::-1], chances, strict=False
            ):
                to_lines[other.line] += chance
            for target in to_lines.keys() - {line}:
                links[line][target] = 1 - (1 - links[line].get(target, 0)) * (1 - to_lines[target])
        unanswered = [1.0] * len(links)
        for line, own in enumerate(links):
            for target, chance in own.items():
                unanswered[target] *= 1 - chance * (speakers[target] != speakers[line])
        return [_likeliest(own, 1 - rest) for own, rest in zip(links, unanswered, strict=True)]

    def player_cues(self, numbers: Sequence[int]) -> Array:
        """(sentence, player, cue), for the addressee. `numbers` renumbers the roster's players.

        The last cue says how far the player's nearest sentences are out of place.
        """
        speaker = np.array([-1 if e.speaker < 0 else numbers[e.speaker] for e in self.said])
        speaks, back = (
            speaker[:, None] == np.arange(len(numbers)),
            earlier(len(speaker)).clip(min=0),
        )
        to_them = np.einsum("sb,sbp->sp", self.chances, speaks[back])
        from_them = np.zeros_like(to_them)
        np.add.at(from_them, back, self.chances[..., None] * speaks[:, None])
        in_turn, is_mine = np.zeros((2, *to_them.shape)), speaker[back] == speaker[:, None]
        weights = (is_mine * (earlier(len(speaker)) >= 0) * _FADE ** np.arange(1, REACH + 1))[
            ..., None
        ]
        in_turn[0] = (weights * to_them[back]).sum(1)
        np.add.at(in_turn[1], back, weights * from_them[:, None])
        near = 1 / (1 + np.abs(np.arange(-REACH, REACH + 1))) ** 2
        astray, said = (
            convolve1d(e * 1.0, near, 0, mode="constant")
            for e in (speaks * self.out_of_place[:, None], speaks)
        )
        links = np.stack([to_them, from_them, *in_turn], -1) * ~speaks[..., None]
        shares = links / (links.sum(1, keepdims=True) + 0.01)
        misfit = -np.log1p(-astray / (said + 1e-3))[..., None]
        return np.concatenate([2 * np.sqrt(links), shares, misfit], -1).astype(np.float32)


def _likeliest(links: dict[int, float], answered: float) -> Reply:
    target = max(links, key=links.__getitem__, default=NO_REPLY)
    if links.get(target, 0) >= _LEAST_FOR_A_LINK:
        return Reply(target, links[target], answered)
    return Reply(NO_REPLY, max(1 - sum(links.values()), 0), answered)


class Replies(nn.Module):
    """Its weights are the head's and the encoder's upper layers. The rest stay as published."""

    def __init__(self, name: str, revision: str | None) -> None:
        super().__init__()
        bert = Bert(name, revision)
        self.width, self.head = bert.width, ReplyHead(bert.width)
        self.layers = bert.layers[len(bert.layers) // 3 :].requires_grad_()
        self._whole = (bert,)  # a tuple, which torch does not save

    def move_to(self, device: torch.device | str) -> None:
        self._whole[0].to(device)

    def vectors(self, texts: Sequence[str]) -> Tensor:
        """(text, feature): the mean of each text's states."""
        distinct = list(dict.fromkeys(texts))
        tokens = {
            text: ids if len(ids) <= 2 * _END_TOKENS else ids[:_END_TOKENS] + ids[-_END_TOKENS:]
            for text, ids in zip(distinct, self._tokens(distinct), strict=True)
        }
        distinct.sort(key=lambda text: len(tokens[text]))
        means = [run.mean(1) for run in self._states([tokens[text] for text in distinct])]
        rows = {text: row for row, text in enumerate(distinct)}
        return torch.cat(means).cpu()[[rows[text] for text in texts]]

    @torch.no_grad()
    def links(self, said: Sequence[Said]) -> Links:
        vectors = self.eval().vectors([each.text for each in said])
        logits, out_of_place, states = self.head(vectors, *map(torch.as_tensor, cues_of(said)))
        chances = logits.softmax(1)[:, 1:].numpy()
        return Links(said, chances, out_of_place.sigmoid().numpy(), vectors, states)

    @torch.no_grad()
    def name_states(self, script: Script) -> Tensor:
        """(mention, feature): the state of each name, read among the words nearest to it."""
        sides = [
            side
            for each in script.sentences
            for start, end, _ in each.mentions
            for side in (
                each.text[max(start - 80, 0) : start].rstrip(),
                f" {NAME}{each.text[end : end + 80]}",
            )
        ]
        if not sides:
            return torch.empty(0, self.width)
        tokens = self.eval()._tokens(sides)
        heads = [ids[:-1] for ids in tokens[::2]]
        texts = [head + ids[1:] for head, ids in zip(heads, tokens[1::2], strict=True)]
        states = (each for run in self._states(texts) for each in run)
        return torch.stack(
            [each[len(head)] for each, head in zip(states, heads, strict=True)]
        ).cpu()

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self._whole[0].tokenizer.encode_batch(texts)]

    def _states(self, texts: Sequence[Sequence[int]]) -> Iterator[Tensor]:
        (bert,) = self._whole
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            some = texts[first : first + _TEXTS_AT_ONCE]
            yield from last_states(bert.layers, bert.embeddings(some), list(map(len, some)))
