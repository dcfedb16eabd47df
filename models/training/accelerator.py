"""What `train.precision` means on each device."""

import torch
from accelerate import Accelerator

from models.core.kind import Kind
from models.core.settings import TrainSettings
from pipeline.base.errors import refuse


def accelerator_for(settings: TrainSettings, kind: Kind, device: torch.device) -> Accelerator:
    precision = settings.precision
    if device.type == "cuda":
        torch.cuda.set_device(device.index or 0)
        if precision == "auto":
            precision = kind.gpu_precision if torch.cuda.is_bf16_supported(False) else "fp16"
    elif precision == "fp16":
        raise refuse("train.precision", "fp16 needs a CUDA GPU", "Set it to auto.")
    mixed = precision if precision in ("bf16", "fp16") else "no"
    accelerator = Accelerator(
        cpu=device.type == "cpu", mixed_precision=mixed, device_placement=False
    )
    if accelerator.num_processes > 1:
        raise refuse("train", "it was launched as several processes", "Train on one device.")
    return accelerator
