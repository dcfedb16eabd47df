"""What differs between machines, and so stays out of params.yaml and of what DVC hashes."""

import math
import os
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from pipeline.base.errors import Fault, InputError, raise_if_any, refuse
from pipeline.base.yaml import parse_yaml

_LOCAL = Path("local.yaml")


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores, math.ceil(int(quota) / int(period)))
    except (OSError, ValueError):
        return cores


class Machine(BaseModel):
    """Each field is a key of local.yaml, and the variable `WHOM_<FIELD>`, which wins."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    workers: int = Field(default_factory=usable_cores, ge=1)
    device: str = Field(
        default="auto",
        pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$",
        description="Use auto, cpu, mps, cuda or cuda:N.",
    )
    ray_address: str | None = None
    models: Path | None = None  # what `whom fetch-models` filled; the default of the next two
    pose_models: Path | None = None  # the built-in back end's files, in place of a download
    speech_models: Path | None = None  # the voice encoder's and the segmenter's files, likewise
    alphapose_root: Path | None = None
    alphapose_python: str = "python"
    # These two are relative to `alphapose_root`.
    alphapose_config: Path = Path("configs/coco/resnet/256x192_res50_lr1e-3_1x.yaml")
    alphapose_checkpoint: Path = Path("pretrained_models/fast_res50_256x192.pth")
    alphapose_gpus: str = Field(default="0", pattern=r"^(-1|\d+(,\d+)*)$")
    alphapose_timeout: float = Field(default=600, gt=0)  # seconds without progress

    @model_validator(mode="before")
    @classmethod
    def _models_serve_all(cls, keys: dict[str, Any]) -> dict[str, Any]:
        return dict.fromkeys(("pose_models", "speech_models"), keys.get("models")) | keys

    @field_validator("models", "pose_models", "speech_models", "alphapose_root")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @field_validator("alphapose_gpus", mode="before")
    @classmethod
    def _joined(cls, gpus: object) -> str:
        return ",".join(map(str, gpus)) if isinstance(gpus, list) else str(gpus).replace(" ", "")


def load_machine() -> Machine:
    named = os.environ.get("WHOM_LOCAL")
    path = Path(named).expanduser() if named else _LOCAL
    if named and not path.is_file():
        raise refuse(path, "WHOM_LOCAL names this file, which is missing", "Correct or unset it.")
    in_file = _read_local(path) if path.is_file() else {}
    in_environment = {
        key: value for key in Machine.model_fields if (value := os.environ.get(_variable(key)))
    }
    try:
        return Machine.model_validate(in_file | in_environment)
    except ValidationError as error:
        faults = []
        for problem in error.errors():
            key = str(problem["loc"][0])
            place = _variable(key) if key in in_environment else path
            cause = f"{key} is {problem['input']!r}: {problem['msg'].lower()}"
            fix = Machine.model_fields[key].description or "Correct it, or remove it."
            faults.append(Fault(place, cause, fix))
        raise InputError(*faults) from None


def _variable(key: str) -> str:
    return f"WHOM_{key.upper()}"


def _read_local(path: Path) -> dict[str, Any]:
    fix = "Write one `key: value` a line."
    content = parse_yaml(path.read_bytes(), path, fix)
    if content is None:
        return {}
    if not isinstance(content, dict):
        raise refuse(path, "this holds no keys", fix)
    raise_if_any(_unknown(path, str(key)) for key in content if key not in Machine.model_fields)
    return {key: value for key, value in content.items() if value is not None}


def _unknown(path: Path, key: str) -> Fault:
    known = list(Machine.model_fields)
    close = get_close_matches(key, known, n=1)
    fix = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(known)}."
    return Fault(path, f"{key} is not a key", fix)
