"""Which device the networks run on."""

import shutil
from pathlib import Path

import torch

from pipeline.base.errors import notice, refuse, warn
from pipeline.base.machine import Machine


def choose_device(machine: Machine) -> torch.device:
    if machine.device == "auto":
        return torch.device("cuda" if _cuda_works(0) else "cpu")
    device = torch.device(machine.device)
    available = {
        "cpu": True,
        "cuda": device.type == "cuda" and _cuda_works(device.index or 0),
        "mps": torch.backends.mps.is_available(),
    }
    if not available[device.type]:
        fix = "Set device to auto or cpu, in local.yaml or WHOM_DEVICE."
        raise refuse(
            "device", f"PyTorch finds no {machine.device} that it can use on this machine", fix
        )
    return device


def announce_device(device: torch.device, machine: Machine) -> None:
    """Say where training runs, and warn of a GPU that was passed over."""
    if device.type == "cuda":
        notice(f"Training on {device}, {torch.cuda.get_device_name(device)}.")
        return
    threads = f", with {torch.get_num_threads()} thread(s)" if device.type == "cpu" else ""
    notice(f"Training on {device}{threads}.")
    if machine.device == "auto" and _has_nvidia_gpu():
        warn(
            f"this machine has an NVIDIA GPU that PyTorch {torch.__version__} cannot use. Install "
            "a build that suits its driver and card (docs/models.md), or set device to cpu."
        )


def _cuda_works(index: int) -> bool:
    """A build can see a card and yet have no kernels for it."""
    if not torch.cuda.is_available() or index >= torch.cuda.device_count():
        return False
    try:
        return bool(torch.ones(1, device=f"cuda:{index}").sum())
    except RuntimeError:
        return False


def _has_nvidia_gpu() -> bool:
    return Path("/dev/nvidia0").exists() or shutil.which("nvidia-smi") is not None
