"""The user's own names for a transcript's columns or JSON keys: `--columns`, or in corpus.json."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from pipeline.base.errors import refuse
from pipeline.base.text.faults import quoted

# Each field's heading in the user's files. An empty heading means that no column holds the field.
NamedColumns = Mapping[str, str]

# `sheet` names a sheet of a workbook, and the others name columns.
FIELDS = (
    *("speaker", "text", "start", "end", "start_ms", "end_ms"),
    *("addressee", "referents", "replies_to", "game", "sheet"),
)


def parse_columns(columns: str | NamedColumns | None) -> NamedColumns:
    """The value of `--columns`, such as `speaker=Who|text=Said`. Commas work in place of `|`."""
    if not isinstance(columns, str):
        return checked_columns(columns or {}, "--columns")
    pairs = [each.partition("=") for each in re.split(r"[|,;](?=\s*\w+\s*=)", columns)]
    named = {field.strip().lower(): heading.strip() for field, _, heading in pairs}
    if not all(equals for _, equals, _ in pairs) or len(named) < len(pairs):
        cause = f"{quoted(columns)} does not give one heading for each field"
        raise refuse("--columns", cause, 'Write it like "speaker=Who|text=Said".')
    return checked_columns(named, "--columns")


def checked_columns(columns: object, source: Path | str) -> NamedColumns:
    if not isinstance(columns, Mapping) or not all(isinstance(v, str) for v in columns.values()):
        fix = 'Write it like {"speaker": "Who", "text": "Said"}.'
        raise refuse(source, "`columns` does not map fields to headings", fix)
    if unknown := [field for field in columns if field not in FIELDS]:
        fix = f"Put the field first and your heading second. The fields are {', '.join(FIELDS)}."
        raise refuse(source, f"{quoted(str(unknown[0]))} is not a field of a transcript", fix)
    return dict(columns)


def how_to_name(fields: Iterable[str], placeholder: str = "HEADING") -> str:
    """The fix for a file in which these fields were not found."""
    pairs = "|".join(f"{field}={placeholder}" for field in fields)
    return f'Say which is which with --columns "{pairs}", or under `columns` in corpus.json.'
