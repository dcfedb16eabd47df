"""The frozen language model: its states and attention, and what it knows of words and names."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from models.core.language import load_encoder, load_tokenizer, longest_input
from pipeline.base.errors import refuse
from pipeline.base.hashes import folder_hash

_READY = ("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b", 8, 512)

# The heads are given the attention of this many layers: lower ones attend mostly to neighbours.
_ATTENDING = 6

_ARCHITECTURES = ("bert", "roberta", "xlm-roberta")
_END_MARKS = 2

_NAMES_AT_ONCE = 16
_NAME_PROMPTS = (
    ("This is my friend {name}. I think {mask} is very nice.", "she", "he"),
    ("Have you seen {name}? I need to talk to {mask} today.", "her", "him"),
    ("I asked {name}, and {mask} said yes.", "she", "he"),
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

    def __init__(
        self, language: Any, tokenizer: Any, layers: int, window: int, source: str
    ) -> None:
        """`window` is in tokens. `source` tells these weights from any others."""
        self.identity = (source, layers, window)
        self.window = window
        self._language = language.eval().requires_grad_(False)
        self._layers = language.base_model.encoder.layer[:layers]
        self.tokenizer = tokenizer
        self.width: int = language.config.hidden_size
        self.heads: int = language.config.num_attention_heads * len(self._layers[-_ATTENDING:])
        self._known: dict[str, float] = {}

    @property
    def device(self) -> torch.device:
        return self._language.device

    def move_to(self, device: torch.device | str) -> None:
        self._language.to(device)

    @torch.no_grad()
    def read(self, tokens: Sequence[int], bf16: bool) -> tuple[Tensor, Tensor]:
        """States as (token, feature), and attention as (head, from token, to token)."""
        device = self._language.device
        marked = [self.tokenizer.cls_token_id, *tokens, self.tokenizer.sep_token_id]
        states = self._language.base_model.embeddings(torch.tensor([marked], device=device))[0]
        attentions = []
        # The layers are run by hand, as transformers cannot stop short of the last.
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            for layer in self._layers:
                own = layer.attention.self
                query, key, value = (
                    part(states).unflatten(1, (own.num_attention_heads, -1)).transpose(0, 1)
                    for part in (own.query, own.key, own.value)
                )
                attention = ((query / query.shape[-1] ** 0.5) @ key.mT).softmax(-1)
                mixed = (attention @ value).transpose(0, 1).flatten(1)
                states = layer.attention.output(mixed, states)
                states = layer.output(layer.intermediate(states), states)
                attentions.append(attention[:, 1:-1, 1:-1])
        return states[1:-1].float().cpu(), torch.cat(attentions[-_ATTENDING:]).cpu()

    @cached_property
    def word_meanings(self) -> NDArray[np.float32]:
        """For each token of the vocabulary: how like a word for a person it is, and how female."""
        vectors = self._language.get_input_embeddings().weight.float().cpu()
        vectors = functional.normalize(vectors - vectors.mean(0))
        women, men, people = (
            vectors[[self._token(word) for word in words.split()]]
            for words in (_WOMEN, _MEN, _PEOPLE)
        )
        likeness = (vectors @ torch.cat([women, men, people]).T).topk(3).values.mean(1)
        female = vectors @ functional.normalize(women.mean(0) - men.mean(0), dim=0)
        return torch.stack([likeness, female], dim=1).numpy()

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
        mask = self.tokenizer.mask_token
        spelled = [name.title() if name.isupper() or name.islower() else name for name in names]
        texts = [
            prompt.format(name=name.replace(mask, " "), mask=mask)
            for name in spelled
            for prompt, _, _ in _NAME_PROMPTS
        ]
        batch = self.tokenizer(texts, padding=True, return_tensors="pt").to(self._language.device)

        def keep_only_masks(_module: object, _arguments: object, output: Any) -> None:
            is_mask = batch["input_ids"] == self.tokenizer.mask_token_id
            output.last_hidden_state = output.last_hidden_state[is_mask][:, None]

        with self._language.base_model.register_forward_hook(keep_only_masks):
            logits = self._language(**batch).logits[:, 0].cpu()
        pairs = torch.tensor([[*map(self._token, pair)] for _, *pair in _NAME_PROMPTS])
        female, male = logits.gather(1, pairs.repeat(len(names), 1)).T
        return (female - male).view(len(names), -1).mean(1)

    def _token(self, word: str) -> int:
        return self.tokenizer(f" {word}", add_special_tokens=False)["input_ids"][0]


@lru_cache(maxsize=1)
def load_frozen_encoder(name: str, revision: str | None, layers: int, max_tokens: int) -> Encoder:
    """Kept, as the models of both tasks share it."""
    tokenizer = load_tokenizer(name, revision)
    language: Any = load_encoder(name, mask_head=True, pretrained=True, revision=revision)[0]
    if language.config.model_type not in _ARCHITECTURES:
        cause = f"a reader model cannot use a language model of type {language.config.model_type}"
        raise refuse(name, cause, f"Choose one of type {', '.join(_ARCHITECTURES)}.")
    window = min(max_tokens, longest_input(language, tokenizer)) - _END_MARKS
    source = folder_hash(Path(name)) if Path(name).is_dir() else f"{name}@{revision}"
    return Encoder(language, tokenizer, layers, window, source)


def ready_encoder() -> Encoder:
    """The one under the ready model."""
    return load_frozen_encoder(*_READY)
