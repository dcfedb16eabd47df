"""YAML 1.2, as DVC reads it: `off` is a word, and `5e-5` a number."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from pipeline.base.errors import refuse


def parse_yaml(source: str | bytes, path: Path, fix: str) -> Any:
    """Mappings keep their comments and line numbers. `path` and `fix` are for the error."""
    try:
        return YAML().load(source)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"this is not valid YAML ({getattr(error, 'problem', 'unreadable characters')})"
        raise refuse(path, cause, fix, mark and mark.line + 1) from None
    except (RecursionError, ValueError) as error:
        raise refuse(path, f"this YAML cannot be read ({error})", fix) from None


def render_yaml(content: object) -> str:
    text = io.StringIO()
    YAML().dump(content, text)
    return text.getvalue()
