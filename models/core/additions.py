"""A study's own cues and kinds of model: a file each, in additions/. See docs/extending.md.

A file is only parsed until a model needs its functions, so checking settings runs none of it.
"""

import ast
import runpy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pydantic import ValidationError, create_model

from models.core.kinds import KINDS
from models.core.settings import ModelSettings
from pipeline.base.code import parse_source, syntax_hash
from pipeline.base.errors import Fault, InputError, refuse
from pipeline.base.settings import Settings

ADDITIONS = Path("additions")
_CUES, _KIND = {"word_cue", "pose_cue"}, {"fit", "scores"}
_CODE = "code"  # beside an addition's settings in a model's card: the hash of its file


@dataclass(frozen=True)
class Addition:
    path: Path

    @cached_property
    def _source(self) -> ast.Module:
        return parse_source(self.path)

    @property
    def code(self) -> str:
        return syntax_hash(self._source)

    @property
    def functions(self) -> set[str]:
        return {node.name for node in self._source.body if isinstance(node, ast.FunctionDef)}

    def settings(self, given: Mapping[str, object], params: Path) -> dict[str, Any]:
        """`given`, checked against the file's `SETTINGS`, which also fills in the rest."""
        defaults: dict[str, Any] = {"use": True} | self._defaults()
        fields: Any = {key: (type(value), value) for key, value in defaults.items()}
        section = create_model(self.path.stem, __base__=Settings, **fields)
        try:
            return section.model_validate(
                {k: v for k, v in given.items() if k != _CODE}
            ).model_dump()
        except ValidationError as error:
            fix = f"Its settings, with their defaults, are {defaults}."
            causes = (
                f"model.additions.{self.path.stem}.{it['loc'][0]} is {it['input']!r}: {it['msg']}"
                for it in error.errors()
            )
            raise InputError(*(Fault(params, cause, fix) for cause in causes)) from None

    def _defaults(self) -> dict[str, object]:
        for node in self._source.body:
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "SETTINGS":
                try:
                    defaults = dict(ast.literal_eval(node.value))
                except (ValueError, TypeError):
                    defaults = {_CODE: None}
                is_plain = all(isinstance(it, int | float | str) for it in defaults.values())
                if not is_plain or _CODE in defaults or not all(map(_is_key, defaults)):
                    cause = f"SETTINGS must give plain values, under names other than `{_CODE}`"
                    fix = 'Write it like {"lines": 2, "strict": True}.'
                    raise refuse(self.path, cause, fix, node.lineno)
                return defaults
        return {}


def _is_key(key: object) -> bool:
    return isinstance(key, str) and key.isidentifier() and not key.startswith("_")


def _addition(name: str, study: Path = Path()) -> Addition | None:
    path = study / ADDITIONS / f"{name}.py"
    return Addition(path) if Path(name).name == name and path.is_file() else None


def _cues_read_by(model: ModelSettings) -> set[str]:
    if not model.traits.takes_cues:
        return set()
    sees_poses = model.visual == "keypoints" and model.visual in model.traits.visuals
    return _CUES if sees_poses else {"word_cue"}


def with_additions_in_use(model: ModelSettings, params: Path) -> ModelSettings:
    """With only the additions that shape this model, each with all its settings and its hash."""
    in_use = {}
    is_added = model.kind not in KINDS
    for name in dict.fromkeys([*model.additions, *[model.kind] * is_added]):
        is_kind = is_added and name == model.kind
        if not (addition := _addition(name, params.parent)):
            key = "model.kind" if is_kind else "model.additions"
            fix = f"Choose {', '.join(KINDS)}, or add" if is_kind else "Correct the name, or add"
            cause = f"{key} names {name!r}, and there is no {ADDITIONS / name}.py"
            raise refuse(params, cause, f"{fix} that file. An experiment needs it to be in git.")
        if not (addition.functions >= _KIND or (addition.functions & _CUES and not is_kind)):
            needed = "`fit` and `scores`" if is_kind else "`word_cue` or `pose_cue`"
            raise refuse(addition.path, f"it does not define {needed}", "See docs/extending.md.")
        settings = addition.settings(model.additions.get(name) or {}, params)
        is_on = settings.pop("use")
        if is_kind or (is_on and addition.functions & _cues_read_by(model)):
            in_use[name] = settings | {_CODE: addition.code}
    return model.model_copy(update={"additions": dict(sorted(in_use.items()))})


def check_additions(model: ModelSettings, card: Path, model_root: Path) -> None:
    """Refuse a saved model unless the working folder has its additions, as they were."""
    for name in {*model.additions, *{model.kind} - KINDS.keys()}:
        file, addition = f"{ADDITIONS / name}.py", _addition(name)
        if addition is None:
            fix = "Run this in the study that trained it, or copy the file from there."
            raise refuse(card, f"it needs {file}, which is not in the working folder", fix)
        if addition.path.resolve().is_relative_to(model_root.resolve()):
            cause = f"{file} lies in the model's folder, and a model's own code is never run"
            raise refuse(card, cause, "Read the file, and copy it to a study of yours.")
        if addition.code != (model.additions.get(name) or {}).get(_CODE):
            fix = "Train it again, or put that version of the file back."
            raise refuse(card, f"it was trained with another version of {file}", fix)


def added_cues(model: ModelSettings, kind: str) -> list[str]:
    """The additions that give this model a `word_cue`, or a `pose_cue`."""
    names = model.additions if kind in _cues_read_by(model) else ()
    return [name for name in names if kind in Addition(ADDITIONS / f"{name}.py").functions]


def added_function(model: ModelSettings, name: str, function: str) -> Callable[..., Any]:
    """It runs the addition's file. The function is given the settings as its last argument."""
    settings = SimpleNamespace(**model.additions[name] or {})
    found = runpy.run_path(f"{ADDITIONS / name}.py")[function]
    return lambda *arguments: found(*arguments, settings)
