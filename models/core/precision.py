"""What `train.precision` and `model.scoring_precision` mean on each device."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import convert_outputs_to_fp32

from models.core.settings import TrainSettings
from pipeline.base.errors import refuse


def accelerator_for(settings: TrainSettings, device: torch.device) -> Accelerator:
    precision = settings.precision
    if device.type == "cuda":
        torch.cuda.set_device(device.index or 0)
        if precision == "auto":
            precision = "bf16" if torch.cuda.is_bf16_supported(False) else "fp16"
    elif precision == "fp16":
        raise refuse("train.precision", "fp16 needs a CUDA GPU", "Set it to auto.")
    mixed = precision if precision in ("bf16", "fp16") else "no"
    accelerator = Accelerator(
        cpu=device.type == "cpu", mixed_precision=mixed, device_placement=False
    )
    if accelerator.num_processes > 1:
        raise refuse("train", "it was launched as several processes", "Train on one device.")
    return accelerator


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
    layers.forward = convert_outputs_to_fp32(torch.autocast("cpu", torch.bfloat16)(layers.forward))
    try:
        yield
    finally:
        del layers.forward
