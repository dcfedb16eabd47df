"""The state at the mask, with only the work that it needs.

transformers computes every layer at every token, padding included. Here the texts of a batch lie
end to end, as (token, feature), and the last layer is computed at the masks alone.
"""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn

from models.core.precision import language_autocast

# Their layers are built alike, so they can be run by hand.
BERT_LIKE = ("bert", "electra", "roberta", "xlm-roberta")


def state_at_mask(language: Any, ids: Tensor, present: Tensor, mask_index: Tensor) -> Tensor:
    """(text, feature), from `ids` and `present` as (text, token), padded on the right."""
    # A GPU is faster with one padded batch than with a call for each text.
    if ids.device.type != "cpu" or language.config.model_type not in BERT_LIKE:
        states = language(ids, attention_mask=present)[0]
        return states[torch.arange(len(ids), device=ids.device), mask_index]
    lengths = present.sum(1).tolist()
    states = language.embeddings(ids)[present.bool()]
    if hasattr(language, "embeddings_project"):
        states = language.embeddings_project(states)
    *lower, last = language.encoder.layer
    with language_autocast(language):
        for layer in lower:
            states = _whole_layer(layer, states, lengths)
        return _layer_at_masks(last, states.split(lengths), mask_index).float()


def last_states(layers: Iterable[Any], states: Tensor, lengths: list[int]) -> list[Tensor]:
    """(text, token, feature) for each run of texts that have one length. Long runs are fastest."""
    for layer in layers:
        states = _whole_layer(layer, states, lengths)
    return _runs(states, lengths)


def _runs(values: Tensor, lengths: list[int]) -> list[Tensor]:
    """(text, token, ...) for each run of texts that have one length."""
    shapes = [(len(list(run)), length) for length, run in groupby(lengths)]
    parts = values.split([texts * length for texts, length in shapes])
    return [part.unflatten(0, shape) for part, shape in zip(parts, shapes, strict=True)]


def _whole_layer(layer: Any, states: Tensor, lengths: list[int]) -> Tensor:
    own = layer.attention.self
    queries, keys, values = (
        _runs(part(states).float().unflatten(1, (own.num_attention_heads, -1)), lengths)
        for part in (own.query, own.key, own.value)
    )
    mixed = []
    # In bf16, each length of text would have a kernel compiled for it.
    with torch.autocast("cpu", enabled=False):
        for query, key, value in zip(queries, keys, values, strict=True):
            scores = (query * own.scaling).transpose(1, 2) @ key.permute(0, 2, 3, 1)
            attention = _dropout(scores.softmax(-1), own.dropout)
            mixed.append(
                (attention @ value.transpose(1, 2)).transpose(1, 2).flatten(2).flatten(0, 1)
            )
    return after_attention(layer, torch.cat(mixed), states)


def _layer_at_masks(layer: Any, texts: tuple[Tensor, ...], mask_index: Tensor) -> Tensor:
    """With one query for each text, no token's key or value has to be computed.

    The query goes back through the keys' weights, and the attended states through the values'.
    The keys' bias adds the same to every score, so it drops out.
    """
    own = layer.attention.self
    heads = (own.num_attention_heads, -1)
    states = torch.stack([text[index] for text, index in zip(texts, mask_index, strict=True)])
    queries = own.query(states).unflatten(1, heads) * own.scaling
    sought = torch.einsum("thd,hdf->thf", queries, own.key.weight.unflatten(0, heads))
    attentions = [
        _dropout((each @ text.T).softmax(-1), own.dropout)
        for each, text in zip(sought, texts, strict=True)
    ]
    attended = torch.stack([each @ text for each, text in zip(attentions, texts, strict=True)])
    mixed = torch.einsum("thf,hdf->thd", attended, own.value.weight.unflatten(0, heads))
    # After dropout, the attention no longer sums to 1.
    total = torch.stack([each.sum(-1, keepdim=True) for each in attentions])
    mixed = mixed + total * own.value.bias.unflatten(0, heads)
    return after_attention(layer, mixed.flatten(1), states)


def after_attention(layer: Any, mixed: Tensor, states: Tensor) -> Tensor:
    states = _add_and_normalise(layer.attention.output, mixed, states)
    return _add_and_normalise(layer.output, layer.intermediate(states), states)


def _add_and_normalise(part: Any, change: Tensor, states: Tensor) -> Tensor:
    return part.LayerNorm(states + _dropout(part.dense(change), part.dropout))


def _dropout(values: Tensor, settings: nn.Dropout) -> Tensor:
    """PyTorch makes a random draw for each value, which is slow. Here a draw serves four."""
    if not settings.training or not settings.p:
        return values
    draws = torch.empty(-(-values.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
    uniform = draws.view(torch.int16)[: values.numel()].view(values.shape)
    kept = uniform >= round((settings.p - 0.5) * 2**16)
    return (values * kept).div_(1 - settings.p)
