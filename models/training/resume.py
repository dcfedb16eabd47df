"""A training run's state, kept in the store so that a killed run goes on where it was."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from models.core.card import ModelCard
from models.core.epochs import Epochs
from pipeline.base.errors import notice, warn
from pipeline.base.files import (
    atomic_file,
    code_fingerprint,
    fingerprint,
    remove_partial_files,
    store_folder,
)
from pipeline.inputs.example import Example

_SOONEST_SAVE_SECONDS = 5.0
# Waiting this many times as long as a save takes keeps saving to 2% of a run.
_WORK_PER_SAVE = 50


@dataclass
class Position(Epochs):
    """How far a run has come. Each step seeds itself, so no random state is kept."""

    epoch: int = 0
    step: int = 0
    loss_sum: float = 0.0
    scaler: dict[str, float] = field(default_factory=dict)


def run_fingerprint(
    card: ModelCard, examples: Sequence[Example], weights: dict[str, Tensor]
) -> str:
    """Covers the starting weights too: a language model or `train.init` can change in place."""
    digest = hashlib.sha256()
    for example in examples:
        digest.update(f"{example.sample}{example.rules}".encode())
        arrays = [*(vars(example.window).values() if example.window else ()), example.features]
        digest.update(b"".join(array.tobytes() for array in arrays if array is not None))
    for tensor in weights.values():
        digest.update(tensor.cpu().numpy().tobytes())
    code = code_fingerprint(Path(__file__).parent.parent)
    return fingerprint(card.model_dump(), digest.hexdigest(), code)


class ResumeFile:
    def __init__(self, key: str) -> None:
        self.path = store_folder("training") / key / "state.safetensors"
        self._due = time.monotonic() + _SOONEST_SAVE_SECONDS

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def save(self, position: Position, groups: dict[str, dict[str, Tensor]]) -> None:
        started = time.monotonic()
        tensors = {
            f"{group}/{name}": tensor.contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        with atomic_file(self.path) as partial:
            save_file(tensors, partial, {"position": json.dumps(asdict(position))})
        now = time.monotonic()
        self._due = now + max(_SOONEST_SAVE_SECONDS, _WORK_PER_SAVE * (now - started))

    def load(self) -> tuple[Position, dict[str, dict[str, Tensor]]] | None:
        remove_partial_files(self.path.parent)
        if not self.path.is_file():
            return None
        try:
            with safe_open(self.path, "pt") as file:
                position = Position(**json.loads(file.metadata()["position"]))
            tensors = load_file(self.path)
        except SafetensorError as error:
            warn(f"{self.path}: the saved training state is damaged ({error}). Starting over.")
            return None
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            group, name = key.split("/", 1)
            groups.setdefault(group, {})[name] = tensor.clone()
        notice(f"Resuming at epoch {position.epoch + 1}, step {position.step + 1}.")
        return position, groups

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        if self.path.parent.is_dir():
            self.path.parent.rmdir()


def optimizer_tensors(optimizer: torch.optim.Optimizer) -> dict[str, Tensor]:
    return {
        f"{index}/{name}": tensor
        for index, state in optimizer.state_dict()["state"].items()
        for name, tensor in state.items()
    }


def restore_optimizer(optimizer: torch.optim.Optimizer, tensors: dict[str, Tensor]) -> None:
    states: dict[int, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        index, name = key.split("/")
        states.setdefault(int(index), {})[name] = tensor
    optimizer.load_state_dict(optimizer.state_dict() | {"state": states})
