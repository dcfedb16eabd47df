"""What the precision settings mean on each device."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch

from pipeline.base.errors import refuse

_MIXED_TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}


def mixed_type(precision: str, preferred: str, device: torch.device) -> torch.dtype | None:
    """The type that a whole network trains in, or None for fp32.

    `preferred` is what `auto` means on a GPU that has bf16.
    """
    if device.type == "cuda":
        torch.cuda.set_device(device.index or 0)
        if precision == "auto":
            has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
            precision = preferred if has_bf16 else "fp16"
    elif precision == "fp16":
        raise refuse("train.precision", "fp16 needs a CUDA GPU", "Set it to auto.")
    return _MIXED_TYPES.get(precision)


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
    layers = language.base_model
    in_bf16 = torch.autocast("cpu", torch.bfloat16)(layers.forward)

    def forward(*arguments: Any, **options: Any) -> Any:
        output = in_bf16(*arguments, **options)
        output.last_hidden_state = output.last_hidden_state.float()
        return output

    layers.forward = forward
    layers.runs_in_bf16 = True
    try:
        yield
    finally:
        del layers.forward, layers.runs_in_bf16


def language_autocast(language: Any) -> AbstractContextManager[object]:
    """For code that runs the layers by hand, the precision that `language_precision` has set."""
    in_bf16 = hasattr(language.base_model, "runs_in_bf16")
    return torch.autocast("cpu", torch.bfloat16) if in_bf16 else nullcontext()
