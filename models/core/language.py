"""Loading text encoders and their tokenizers through transformers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import nn

from models.core.folders import COPY_AGAIN
from pipeline.base.errors import refuse

# transformers is imported where it is used: that takes seconds, and `turns` does without it.
Tokenizer = Any


@contextmanager
def _loading(name: str | Path) -> Iterator[None]:
    from transformers.utils import logging

    if isinstance(name, Path) and not name.is_dir():
        raise refuse(name, "this part of the model is missing", COPY_AGAIN)
    # Unused and newly made heads are expected here, and would be listed on every run.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        cause = f"this language model could not be loaded ({str(error).strip().splitlines()[0]})"
        fix = "Give the name of a text encoder on the Hugging Face Hub, or a folder that holds one."
        raise refuse(name, cause, fix) from None


def load_tokenizer(name: str | Path) -> Tokenizer:
    from transformers import AutoTokenizer

    with _loading(name):
        tokenizer = AutoTokenizer.from_pretrained(name)
    if tokenizer.mask_token_id is None:
        fix = "Choose a masked language model, such as BERT, RoBERTa or ELECTRA."
        raise refuse(name, "this language model has no mask token", fix)
    return tokenizer


def load_encoder(name: str | Path, *, mask_head: bool, pretrained: bool) -> tuple[nn.Module, bool]:
    """The encoder, and whether every weight of it was pretrained: a mask head may be new."""
    from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM

    kind: Any = AutoModelForMaskedLM if mask_head else AutoModel
    with _loading(name):
        if not pretrained:
            return kind.from_config(AutoConfig.from_pretrained(name), dtype=torch.float32), False
        encoder, report = kind.from_pretrained(name, dtype=torch.float32, output_loading_info=True)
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
