"""Writing settings as lines of params.yaml, each with the comment that explains it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pipeline.base.errors import InputError
from pipeline.base.yaml import parse_yaml
from stages.params import Params, check_params, defaulted_keys

_COMMENT_COLUMN = 29
_FIX = "Compare it with what `whom preset demo` prints."


def with_every_key(params: Params, explained_file: Path) -> str:
    explained = parse_yaml(explained_file.read_bytes(), explained_file, _FIX)
    blocks = [_lines(name, value, explained, 0) for name, value in _in_order(params, explained)]
    return "\n\n".join(map("\n".join, blocks)) + "\n"


def with_new_keys(path: Path, preset: Path) -> tuple[str, list[str]]:
    """The file's text with each missing key at its default, and those keys.

    Comments come from `preset`. A file in a style that lines cannot be added to stays as it is.
    """
    text = path.read_bytes().decode("utf-8-sig", "replace")
    content = parse_yaml(path.read_bytes(), path, _FIX)
    params, lines = check_params(content, path), text.replace("\r\n", "\n").rstrip("\n").split("\n")
    explained = parse_yaml(preset.read_bytes(), preset, _FIX)
    additions = list(_additions(params, content, explained, len(lines)))
    for after, added in sorted(additions, key=lambda pair: pair[0])[::-1]:
        lines[after:after] = added
    completed = ("\r\n" if "\r\n" in text else "\n").join([*lines, ""])
    try:
        same = check_params(parse_yaml(completed, path, _FIX), path).model_dump()
    except InputError:
        return text, []
    if same != params.model_dump() or "\ufffd" in text:
        return text, []
    return completed, defaulted_keys(params)


def _additions(
    settings: BaseModel, given: Any, explained: Any, end: int
) -> Iterator[tuple[int, list[str]]]:
    """The lines to add, each group with the number of lines that come before it."""
    places = {key: given.lc.key(key) for key in given if key in (given.lc.data or {})}
    if not places:
        return
    indent = min(column for _, column in places.values())
    last_values = [
        line + 1 for key, (line, _) in places.items() if not isinstance(given[key], dict)
    ]
    place = max(last_values, default=min(places.values())[0]) if indent else end
    missing = []
    for name, value in settings:
        if name not in given:
            missing += [""] * (not indent) + list(_lines(name, value, explained, indent))
        elif isinstance(value, BaseModel):
            yield from _additions(value, given[name], explained.get(name, {}), end)
    yield place, missing


def _lines(name: str, value: object, explained: Any, indent: int) -> Iterator[str]:
    is_section = isinstance(value, BaseModel)
    line = f"{' ' * indent}{name}:{'' if is_section else f' {_as_yaml(value)}'}"
    comment = explained.ca.items.get(name, [None] * 3)[2] if name in explained else None
    remark = comment.value.partition("\n")[0] if comment else ""
    yield f"{line:{_COMMENT_COLUMN - 2}}  {remark}".rstrip()
    if isinstance(value, BaseModel):
        for key, each in _in_order(value, explained.get(name, {})):
            yield from _lines(key, each, explained.get(name, {}), indent + 2)


def _in_order(settings: BaseModel, explained: Any) -> list[tuple[str, object]]:
    values = dict(settings)
    return [(key, values[key]) for key in dict.fromkeys([*explained, *values]) if key in values]


def _as_yaml(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_as_yaml, value))}]"
    is_word = isinstance(value, str) and re.fullmatch(r"[A-Za-z][\w./-]*", value)
    if is_word and parse_yaml(str(value), Path(), _FIX) == value:
        return str(value)
    return json.dumps(value, ensure_ascii=False)
