"""What differs between machines, and so stays out of params.yaml and of what DVC hashes."""

import math
import os
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from pipeline.base.errors import Fault, InputError, raise_if_any, refuse
from pipeline.base.yaml import parse_yaml

LOCAL = Path("local.yaml")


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
    corpora: dict[str, Path] = Field(
        default_factory=dict, description="Write `corpora: {NAME: FOLDER}`, with NAME in quotes."
    )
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
        return path and (study_home() / path.expanduser()).absolute()

    @field_validator("alphapose_python")
    @classmethod
    def _absolute_unless_on_the_path(cls, python: str) -> str:
        return str(cls._absolute(Path(python))) if os.sep in python else python

    @field_validator("alphapose_gpus", mode="before")
    @classmethod
    def _joined(cls, gpus: object) -> str:
        return ",".join(map(str, gpus)) if isinstance(gpus, list) else str(gpus).replace(" ", "")

    def __hash__(self) -> int:
        return hash(self.model_dump_json())


class _WithEnvironment(BaseSettings, Machine):
    model_config = SettingsConfigDict(env_prefix="WHOM_", env_ignore_empty=True)

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[Any, ...]:
        return sources["env_settings"], sources["init_settings"]


def study_home() -> Path:
    """The working folder or, in an experiment's copy under .dvc/tmp, the study that it is from.

    Such a copy lacks what git ignores, such as local.yaml and the videos.
    """
    return next((it.parents[1] for it in Path.cwd().parents if it.match(".dvc/tmp")), Path())


def corpus_place(name: str, study: Path | None = None) -> Path:
    """Where the corpus that params.yaml calls `name` lies on this machine."""
    study = study or study_home()
    places = {Path(key): place for key, place in load_machine(study).corpora.items()}
    return study / places.get(Path(name), Path(name)).expanduser()


def load_machine(study: Path | None = None) -> Machine:
    study, named = study or study_home(), os.environ.get("WHOM_LOCAL")
    path = study / (Path(named).expanduser() if named else LOCAL)
    if named and not path.is_file():
        raise refuse(path, "WHOM_LOCAL names this file, which is missing", "Correct or unset it.")
    try:
        found = _WithEnvironment(**(_read_local(path) if path.is_file() else {}))
    except SettingsError:
        raise refuse("WHOM_CORPORA", "this is not JSON", 'Write {"NAME": "FOLDER"}.') from None
    except ValidationError as error:
        faults = []
        for problem in error.errors():
            key = str(problem["loc"][0])
            variable = f"WHOM_{key.upper()}"
            cause = f"{key} is {problem['input']!r}: {problem['msg'].lower()}"
            fix = Machine.model_fields[key].description or "Correct it, or remove it."
            faults.append(Fault(variable if os.environ.get(variable) else path, cause, fix))
        raise InputError(*faults) from None
    return Machine.model_construct(found.model_fields_set, **dict(found))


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
