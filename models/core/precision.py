"""What `auto` precision means for a language model on a CPU."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch


def cpu_has_bf16() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def language_precision(language: Any, precision: str, device: torch.device) -> Iterator[None]:
    """With `auto`, a CPU that has bf16 instructions uses them for the language model's layers.

    The other parts are too small to gain, and bf16 would round the pixels that some of them read.
    """
    wanted = precision == "auto" and device.type == "cpu" and language is not None
    if not (wanted and cpu_has_bf16()):
        yield
        return
    # Imported late, as most scoring does without it.
    from accelerate.utils import convert_outputs_to_fp32

    layers = language.base_model
    layers.forward = convert_outputs_to_fp32(torch.autocast("cpu", torch.bfloat16)(layers.forward))
    layers.runs_in_bf16 = True
    try:
        yield
    finally:
        del layers.forward, layers.runs_in_bf16


def language_autocast(language: Any) -> AbstractContextManager[object]:
    """For code that runs the layers by hand, the precision that `language_precision` has set."""
    in_bf16 = hasattr(language.base_model, "runs_in_bf16")
    return torch.autocast("cpu", torch.bfloat16) if in_bf16 else nullcontext()
