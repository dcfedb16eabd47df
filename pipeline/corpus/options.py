"""corpus.json: what holds for a whole corpus."""

from pathlib import Path
from typing import Any, get_args

from pipeline.base.errors import refuse
from pipeline.base.text.faults import quoted
from pipeline.base.text.text import parse_json, read_text
from pipeline.corpus.columns import checked_columns
from pipeline.corpus.types import BENCHMARKS, Provenance, Rules

# 2 added source, licence, credit and synthetic_poses, and 3 added columns.
VERSION = 3
_PROVENANCE_KEYS = ("source", "licence", "credit")
_FLAGS = ("synthetic", "synthetic_poses")


def read_options(path: Path) -> dict[str, Any]:
    """As fields of a `Corpus`."""
    fix = 'Write it like {"version": 1, "rules": "whom", "synthetic": false}; rules may be "mmsi".'
    options = parse_json(read_text(path), path)
    if not isinstance(options, dict):
        raise refuse(path, "this is not a JSON object", fix)
    version = options.pop("version", VERSION)
    if type(version) is not int or version < 1:
        raise refuse(path, "`version` is not a whole number from 1", fix)
    if version > VERSION:
        cause = f"the corpus is in format version {version}; this whom reads {VERSION}"
        raise refuse(path, cause, "Upgrade whom.")
    provenance = {key: options.pop(key) for key in _PROVENANCE_KEYS if key in options}
    for key, value in provenance.items():
        if not isinstance(value, str):
            raise refuse(path, f"`{key}` is not text", "Put it in double quotes.")
    columns = checked_columns(options.pop("columns", {}), path)
    if unknown := sorted(options.keys() - {"rules", "benchmark", *_FLAGS}):
        raise refuse(path, f"the key {quoted(unknown[0])} is not known", fix)
    if options.get("rules", "whom") not in get_args(Rules):
        raise refuse(path, f"`rules` is {quoted(str(options['rules']))}", fix)
    for flag in _FLAGS:
        if not isinstance(options.get(flag, False), bool):
            raise refuse(path, f"`{flag}` is neither true nor false", fix)
    if options.get("benchmark") not in (None, *BENCHMARKS):
        raise refuse(path, "`benchmark` is not known", f"Write {' or '.join(BENCHMARKS)}.")
    return options | {"provenance": Provenance(**provenance), "columns": columns}
