"""Finding the sweep that a user names: one of the paper's, or a YAML file of their own."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.base.errors import refuse
from pipeline.base.text.text import read_text
from pipeline.base.yaml import parse_yaml
from stages.tools.sweep.paper import SWEEPS
from stages.tools.sweep.types import Sweep, SweepRow

_VERSION = 1
_UNCHANGED = "params.yaml"
_LAYOUT = "Write `rows:`, and under it a line for each, like `no gaze: {model.gaze: false}`."


def find_sweep(name: str) -> Sweep:
    path = Path(name)
    if path.suffix.lower() in (".yaml", ".yml"):
        return read_sweep(path)
    for number, sweep in SWEEPS.items():
        if _bare(name) in (_bare(number), _bare(sweep.name)):
            return sweep
    known = ", ".join(f"{sweep.name} ({number})" for number, sweep in SWEEPS.items())
    raise refuse(name, "there is no such sweep", f"Name a .yaml file, or one of {known}.")


def _bare(name: str) -> str:
    """`Table 5`, `table-5` and `5` are one name."""
    return re.sub(r"^(table|appendix)|[\s_-]", "", name.lower())


def read_sweep(path: Path) -> Sweep:
    """The base is the first row with no overrides; if there is none, one is put first."""
    listed = _listed_rows(path)
    rows = []
    for label, overrides in listed.items():
        line = listed.lc.key(label)[0] + 1 if label in (listed.lc.data or {}) else None
        if not isinstance(overrides, dict | None):
            raise refuse(path, f"the row {label!r} holds no settings", _LAYOUT, line)
        pairs = list(_dotted(overrides or {}))
        if len(dict(pairs)) < len(pairs):
            raise refuse(path, f"the row {label!r} sets a key twice", "Keep one.", line)
        rows.append((" ".join(str(label).split()), dict(pairs), line))
    if all(overrides for _, overrides, _ in rows):
        rows.insert(0, (_UNCHANGED, {}, None))
    if len({label for label, _, _ in rows}) < len(rows):
        raise refuse(path, "two rows have one name", f"Rename one; the base is {_UNCHANGED}.")
    base = next(label for label, overrides, _ in rows if not overrides)
    made = tuple(
        SweepRow(label, overrides, None if label == base else base, line=line)
        for label, overrides, line in rows
    )
    return Sweep(path.stem, path.stem, made, str(path))


def _listed_rows(path: Path) -> Any:
    content = parse_yaml(read_text(path), path, _LAYOUT)
    if not (
        isinstance(content, dict) and isinstance(content.get("rows"), dict) and content["rows"]
    ):
        raise refuse(path, "this holds no rows", _LAYOUT)
    if content.get("version", _VERSION) != _VERSION:
        raise refuse(path, f"this whom reads version {_VERSION}", "Correct it, or upgrade whom.")
    if unknown := [key for key in content if key not in ("version", "rows")]:
        raise refuse(path, f"the key {unknown[0]!r} is not known", _LAYOUT)
    return content["rows"]


def _dotted(overrides: dict, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in overrides.items():
        # No setting lies deeper, and an alias can make a mapping hold itself.
        if isinstance(value, dict) and value and prefix.count(".") < 2:
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
