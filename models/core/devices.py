"""Which device the networks run on."""

import torch

from pipeline.base.errors import refuse
from pipeline.base.machine import Machine


def choose_device(machine: Machine) -> torch.device:
    if machine.device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(machine.device)
    available = {
        "cpu": True,
        "cuda": (device.index or 0) < torch.cuda.device_count(),
        "mps": torch.backends.mps.is_available(),
    }
    if not available[device.type]:
        fix = "Set device to auto or cpu, in local.yaml or WHOM_DEVICE."
        raise refuse("device", f"PyTorch finds no {machine.device} on this machine", fix)
    return device
