"""The frozen language model: its states and attention, and what it knows of words and names."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from models.core.language_layers import after_attention, last_states
from models.reader.bert import Bert
from pipeline.base.hashes import folder_hash

_READY = ("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b", 8, 512)

# The heads are given the attention of this many layers: lower ones attend mostly to neighbours.
_ATTENDING = 6

_END_MARKS = 2

_WORDS_AT_ONCE, _NAMES_AT_ONCE = 4096, 16
_NAME_PROMPTS = (
    ("This is my friend {name}. I think _ is very nice.", "she", "he"),
    ("Have you seen {name}? I need to talk to _ today.", "her", "him"),
    ("I asked {name}, and _ said yes.", "she", "he"),
)
# The model leans towards "he" for a name that it does not know, by about this many logits.
_LEANING = -0.7
_LOGITS_OF_A_CLEAR_NAME = 2.0
_NOT_A_NAME = re.compile(r"\d|^.{0,1}$")  # SPEAKER_00, P3, A

_WOMEN = "woman girl mother sister wife daughter lady aunt girlfriend Susan Carol Sarah"
_MEN = "man boy father brother husband son guy uncle boyfriend Richard David John"
_PEOPLE = "friend doctor boss teacher neighbor kid baby person lawyer student cousin manager"


class Encoder:
    """A BERT-like masked language model, of which the lowest `layers` read the conversation."""

    def __init__(self, bert: Bert, layers: int, window: int, source: str) -> None:
        """`window` is in tokens. `source` tells these weights from any others."""
        self.identity = (source, layers, window)
        self.window, self.width, self.tokenizer = window, bert.width, bert.tokenizer
        self._bert = bert
        self._layers: list[Any] = list(bert.layers[:layers])
        self.heads = sum(e.attention.self.num_attention_heads for e in self._layers[-_ATTENDING:])
        self._known: dict[str, float] = {}

    @property
    def device(self) -> torch.device:
        return self._bert.device

    def move_to(self, device: torch.device | str) -> None:
        self._bert.to(device)

    @torch.no_grad()
    def read(self, tokens: Sequence[int], rows: Tensor, bf16: bool) -> tuple[Tensor, Tensor]:
        """States as (token, feature), and the attention from `rows` as (head, row, to token)."""
        bert, attentions = self._bert, []
        states = bert.embeddings([[bert.start, *tokens, bert.end]])
        with torch.autocast(self.device.type, torch.bfloat16, enabled=bf16):
            for layer in self._layers:
                own = layer.attention.self
                query, key, value = (
                    part(states).unflatten(1, (own.num_attention_heads, -1)).transpose(0, 1)
                    for part in (own.query, own.key, own.value)
                )
                scores = (query[:, 1 + rows] * own.scaling) @ key.mT
                attentions.append(scores.softmax(-1)[..., 1:-1])
                mixed = functional.scaled_dot_product_attention(query[None], key[None], value[None])
                states = after_attention(layer, mixed[0].transpose(0, 1).flatten(1), states)
        return states[1:-1].float().cpu(), torch.cat(attentions[-_ATTENDING:]).cpu()

    @cached_property
    def word_meanings(self) -> NDArray[np.float32]:
        """For each token of the vocabulary: how like a word for a person it is, and how female."""
        vectors = self._bert.words.weight.cpu()
        mean, meanings = vectors.mean(0), []
        women, men, people = (
            functional.normalize(vectors[self._first_tokens(words.split())] - mean)
            for words in (_WOMEN, _MEN, _PEOPLE)
        )
        female = functional.normalize(women.mean(0) - men.mean(0), dim=0)
        for some in vectors.split(_WORDS_AT_ONCE):
            some = functional.normalize(some - mean)
            likeness = (some @ torch.cat([women, men, people]).T).topk(3).values.mean(1)
            meanings.append(torch.stack([likeness, some @ female], dim=1))
        return torch.cat(meanings).numpy()

    def femininity(self, names: Sequence[str]) -> list[float]:
        """For each: from -1, for a name that goes with he, to 1 for one that goes with she."""
        new = [name for name in names if name not in self._known and not _NOT_A_NAME.search(name)]
        for first in range(0, len(new), _NAMES_AT_ONCE):
            some = new[first : first + _NAMES_AT_ONCE]
            clarity = (self._odds_of_female(some) - _LEANING) / _LOGITS_OF_A_CLEAR_NAME
            # Rounded, so that every processor gives the same stand-ins.
            values = [round(value, 1) for value in clarity.tanh().tolist()]
            self._known |= dict(zip(some, values, strict=True))
        return [self._known.get(name, 0.0) for name in names]

    @torch.no_grad()
    def _odds_of_female(self, names: Sequence[str]) -> Tensor:
        bert, texts, masks = self._bert, [], []
        for name in names:
            name = name.title() if name.isupper() or name.islower() else name
            for prompt, _, _ in _NAME_PROMPTS:
                head, tail = bert.tokens([part.format(name=name) for part in prompt.split(" _")])
                texts.append([bert.start, *head, bert.mask, *tail, bert.end])
                masks.append(1 + len(head))
        runs = last_states(bert.layers, bert.embeddings(texts), list(map(len, texts)))
        states = [text[at] for text, at in zip(chain(*runs), masks, strict=True)]
        pairs = torch.tensor([self._first_tokens(pair) for _, *pair in _NAME_PROMPTS])
        female, male = bert.word_logits(torch.stack(states), pairs.repeat(len(names), 1)).T
        return (female - male).view(len(names), -1).mean(1)

    def _first_tokens(self, words: Sequence[str]) -> list[int]:
        return [tokens[0] for tokens in self._bert.tokens([f" {word}" for word in words])]


@lru_cache(maxsize=1)
def load_frozen_encoder(name: str, revision: str | None, layers: int, max_tokens: int) -> Encoder:
    """Kept, as the models of both tasks share it."""
    bert = Bert(name, revision)
    source = folder_hash(Path(name)) if Path(name).is_dir() else f"{name}@{revision}"
    return Encoder(bert, layers, min(max_tokens, bert.longest_input) - _END_MARKS, source)


def ready_encoder() -> Encoder:
    """The one under the ready model."""
    return load_frozen_encoder(*_READY)
