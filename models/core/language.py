"""Loading text encoders and their tokenizers through transformers."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import torch
from torch import nn

from models.core.folders import COPY_AGAIN
from pipeline.base.errors import refuse
from pipeline.base.hub import CONFIG, TOKENIZER, WEIGHTS, HubModel, Part
from pipeline.inputs.pretrained import LOCAL_AND_NO_CODE, loading

# transformers is imported where it is used: that takes seconds, and `turns` does without it.
Tokenizer = Any

LANGUAGE_FIX = (
    "Give the name of a text encoder on the Hugging Face Hub, or a folder that holds one."
)

# Without its vocabulary, transformers would make an empty tokenizer and say nothing.
_SAVED_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")


def _loading(name: str | Path) -> AbstractContextManager[None]:
    """A `Path` is part of a saved model, and a `str` is what the user gave: a name or a folder."""
    if isinstance(name, str):
        return loading(name, "language model", LANGUAGE_FIX)
    for path in (name, *(name / file for file in _SAVED_FILES)):
        if not path.exists():
            raise refuse(path, "this part of the model is missing", COPY_AGAIN)
    return loading(name, "part of the model", COPY_AGAIN)


def _folder(name: str | Path, revision: str | None, *parts: Part) -> Path:
    return name if isinstance(name, Path) else HubModel(name, revision, [CONFIG, *parts]).folder()


def load_tokenizer(name: str | Path, revision: str | None = None) -> Tokenizer:
    from transformers import AutoTokenizer

    folder = _folder(name, revision, TOKENIZER)
    with _loading(name):
        tokenizer = AutoTokenizer.from_pretrained(folder, **LOCAL_AND_NO_CODE)
    if tokenizer.mask_token_id is None:
        fix = "Choose a masked language model, such as BERT, RoBERTa or ELECTRA."
        raise refuse(name, "this language model has no mask token", fix)
    return tokenizer


def load_encoder(
    name: str | Path, *, mask_head: bool, pretrained: bool, revision: str | None = None
) -> tuple[nn.Module, bool]:
    """The encoder, and whether every weight of it was pretrained: a mask head may be new."""
    from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM

    kind: Any = AutoModelForMaskedLM if mask_head else AutoModel
    folder = _folder(name, revision, WEIGHTS) if pretrained else _folder(name, revision)
    with _loading(name):
        if not pretrained:
            config = AutoConfig.from_pretrained(folder, **LOCAL_AND_NO_CODE)
            return kind.from_config(config, dtype=torch.float32, trust_remote_code=False), False
        encoder, report = kind.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True, **LOCAL_AND_NO_CODE
        )
    return encoder, not report["missing_keys"]


def longest_input(encoder: Any, tokenizer: Tokenizer) -> int:
    # RoBERTa's positions count on from its padding index, so it has fewer than it lists.
    padding = getattr(getattr(encoder.base_model, "embeddings", None), "padding_idx", None)
    positions = getattr(encoder.config, "max_position_embeddings", tokenizer.model_max_length)
    return min(tokenizer.model_max_length, positions - (0 if padding is None else padding + 1))


def freeze_lower_layers(encoder: Any, count: int) -> None:
    """Freeze the embeddings and the first `count` layers."""
    if not count:
        return
    base = encoder.base_model
    for name, module in base.named_children():
        if name.startswith("embeddings"):
            module.requires_grad_(False)
    _layers(encoder)[:count].requires_grad_(False)


def stop_frozen_dropout(encoder: Any) -> None:
    """Drawing dropout masks is slow on a CPU, and a layer that cannot learn has no need of them."""
    for layer in _layers(encoder):
        if not any(each.requires_grad for each in layer.parameters()):
            layer.eval()


def _layers(encoder: Any) -> nn.ModuleList:
    lists = (each for each in encoder.base_model.modules() if isinstance(each, nn.ModuleList))
    return next(lists, nn.ModuleList())
