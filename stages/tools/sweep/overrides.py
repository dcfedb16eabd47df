"""params.yaml with a row's overrides, checked."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.base.errors import refuse
from pipeline.base.yaml import parse_yaml, render_yaml
from stages import layout
from stages.params import FEATURE_MODEL_KEYS, TRAINING_MODEL_KEYS, Params, check_params


@dataclass(frozen=True)
class Variant:
    params: Params
    text: str  # the same as a file, with the user's comments


def model_folders(params: Params) -> dict[str, Path]:
    named = params.model_paths([*TRAINING_MODEL_KEYS, *FEATURE_MODEL_KEYS])
    return {key: path for key, path in named.items() if path.is_dir()}


def overridden(text: str, overrides: Mapping[str, object]) -> Variant:
    content = parse_yaml(text, layout.PARAMS, "Compare it with what `whom preset demo` prints.")
    _set_all(content, overrides)
    params = check_params(content, layout.PARAMS)
    if params.train.init and any(key.startswith("model.") for key in overrides):
        cause = "train.init is set, so the model settings are those of that model"
        raise refuse(layout.PARAMS, cause, "Set train.init to null.")
    # A run's copy of the study has links to the folders inside it, but not to those beside it.
    beside = {key: path for key, path in model_folders(params).items() if ".." in path.parts}
    _set_all(content, {key: path.resolve().as_posix() for key, path in beside.items()})
    return Variant(check_params(content, layout.PARAMS), render_yaml(content))


def _set_all(content: Any, overrides: Mapping[str, object]) -> None:
    for key, value in overrides.items():
        *sections, name = key.split(".")
        place = content
        for section in sections:
            place = place.setdefault(section, {})
            if not isinstance(place, dict):
                raise refuse(layout.PARAMS, f"{key} is not a setting", f"{section} has no keys.")
        if isinstance(value, dict):
            raise refuse(layout.PARAMS, f"{key} is given no single value", "Give it one.")
        place[name] = deepcopy(value)
