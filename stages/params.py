"""params.yaml, read and checked."""

import json
from collections.abc import Sequence
from difflib import get_close_matches
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from models.core.additions import with_additions_in_use
from models.core.folders import model_folder
from models.core.settings import ModelSettings, TrainSettings
from pipeline.base.errors import Fault, InputError, refuse
from pipeline.base.machine import corpus_place
from pipeline.base.settings import Settings
from pipeline.base.yaml import parse_yaml
from pipeline.inputs.settings import DataSettings
from pipeline.people.lips.settings import LipsSettings
from pipeline.sources.demo.settings import DemoSettings
from pipeline.talk.speech.settings import SpeechSettings
from stages import layout

# Each may name a folder; all but `train.init` may name a model on the Hub instead.
TRAINING_MODEL_KEYS = ("model.language_model", "model.reader.reply_model", "train.init")
FEATURE_MODEL_KEYS = ("features.frame_model", "features.crop_model")

_EXPLAINED = "`whom preset demo` prints every setting, with its meaning."


class IdentitySettings(Settings):
    share_faces: bool = False


class Params(DataSettings):
    version: Literal[1] = 1
    corpus: str = Field(min_length=1)
    tasks: tuple[Literal["sti", "pcr", "mpp"], ...] = Field(
        default=("sti", "pcr", "mpp"), min_length=1, strict=False
    )
    demo: DemoSettings = DemoSettings()
    speech: SpeechSettings = SpeechSettings()
    lips: LipsSettings = LipsSettings()
    identities: IdentitySettings = IdentitySettings()
    model: ModelSettings = ModelSettings()
    train: TrainSettings = TrainSettings()

    @field_validator("train")
    @classmethod
    def _init_outlives_training(cls, train: TrainSettings) -> TrainSettings:
        if train.init and Path(train.init).resolve().is_relative_to(layout.RESULTS.resolve()):
            raise ValueError("init is in results/, which DVC empties before training; copy it out")
        return train

    @property
    def corpus_name(self) -> str:
        """The same however `corpus` is spelt, as with ./games/ and games."""
        return Path(self.corpus).as_posix()

    @property
    def is_demo(self) -> bool:
        return Path(self.corpus).resolve() == layout.DEMO.resolve()

    @property
    def corpus_folder(self) -> Path:
        """Where the corpus lies on this machine."""
        return layout.DEMO if self.is_demo else corpus_place(self.corpus_name)

    @property
    def data(self) -> DataSettings:
        return DataSettings(**{name: getattr(self, name) for name in DataSettings.model_fields})

    def needs_baseline(self, task: str) -> bool:
        """Not where the task is skipped, or where the model is itself the baseline."""
        model = self.model
        is_plain = model.traits.is_baseline and not (model.additions or self.train.init)
        return task in self.tasks and task in model.traits.tasks and not is_plain

    def model_paths(self, keys: Sequence[str]) -> dict[str, Path]:
        """Those of these keys that are set, each as a path, whether or not there is a folder."""
        values = {key: attrgetter(key)(self) for key in keys}
        paths = {key: Path(value).expanduser() for key, value in values.items() if value}
        return {key: model_folder(it) if key == "train.init" else it for key, it in paths.items()}


def defaulted_keys(settings: BaseModel, prefix: str = "") -> list[str]:
    """The keys that the file did not give, each with the value that it takes."""
    keys = []
    for name, value in settings:
        if isinstance(value, BaseModel):
            keys += defaulted_keys(value, f"{prefix}{name}.")
        elif name not in settings.model_fields_set:
            keys.append(f"{prefix}{name}={json.dumps(value, ensure_ascii=False)}")
    return keys


def load_params(path: Path = layout.PARAMS) -> Params:
    if not path.is_file():
        raise refuse(path, "there is no such file", "Run this in a study; `whom init` makes one.")
    content = parse_yaml(path.read_bytes(), path, _EXPLAINED)
    return check_params(content, path)


def check_params(content: object, path: Path) -> Params:
    if not isinstance(content, dict):
        raise refuse(path, "this holds no keys", _EXPLAINED)
    try:
        params = Params.model_validate(_plain(content))
    except ValidationError as error:
        raise InputError(*(_fault(problem, content, path) for problem in error.errors())) from None
    return params.model_copy(update={"model": with_additions_in_use(params.model, path)})


def _plain(value: Any) -> Any:
    """Without the subclasses in which the YAML reader keeps comments and spellings."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    for kind in (bool, int, float, str):
        if isinstance(value, kind):
            return kind(value)
    return value


def _fault(problem: Any, content: Any, path: Path) -> Fault:
    keys = problem["loc"]
    name, line = ".".join(map(str, keys)), _line_of(keys, content)
    if problem["type"] == "extra_forbidden":
        known = list(_section(keys[:-1]).model_fields)
        close = get_close_matches(str(keys[-1]), known, n=1)
        fix = f"Did you mean {close[0]}?" if close else f"The keys here are {', '.join(known)}."
        return Fault(path, f"{name} is not a setting", fix, line)
    fix = _EXPLAINED
    if problem["type"] == "missing":
        return Fault(path, f"{name} is missing", fix)
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
        return Fault(path, f"in {name}, {cause}" if name else cause, fix, line)
    expected = problem["msg"].replace("Input should", "it should", 1)
    return Fault(path, f"{name} is {problem['input']!r}, but {expected}", fix, line)


def _section(keys: tuple[str, ...]) -> type[BaseModel]:
    section: Any = Params
    for key in keys:
        section = section.model_fields[key].annotation
    return section


def _line_of(keys: tuple[str, ...], content: Any) -> int | None:
    line = None
    for key in keys:
        if (
            not hasattr(content, "lc")
            or isinstance(content, list)
            or key not in (content.lc.data or {})
        ):
            break
        line, content = content.lc.key(key)[0] + 1, content[key]
    return line
