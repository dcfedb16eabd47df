"""What a source file does, as a hash, and which of a study's files its owner has edited."""

import ast
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from pipeline.base.errors import refuse
from pipeline.base.files import write_json
from pipeline.base.version import VERSION

CODE_ROOT = Path(__file__).resolve().parents[2]  # of the code that is running
PACKAGES = ("pipeline", "models", "stages")
ORIGIN = "whom.json"  # in a study: the release that its code came from, and each file's hashes
_ORIGIN_VERSION = 1
_DIGITS = 16


def text_hash(path: Path) -> str:
    """The same for a checkout with Windows line ends as for everyone else's."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:_DIGITS]


def parse_source(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes())
    except SyntaxError as error:
        cause = f"this is not valid Python ({error.msg})"
        raise refuse(path, cause, "Correct it; `git diff` shows the edits.", error.lineno) from None


def syntax_hash(source: ast.Module) -> str:
    """Comments, docstrings and layout do not change it."""
    return hashlib.sha256(repr(_syntax(source)).encode()).hexdigest()[:_DIGITS]


def _syntax(node: object) -> object:
    # Not `ast.dump`, whose text differs between versions of Python by their empty fields.
    if isinstance(node, ast.AST):
        fields = [_syntax(field) for field in ast.iter_fields(node) if field[1] not in (None, [])]
        return type(node).__name__, fields
    if isinstance(node, list | tuple):
        return [_syntax(each) for each in node if not _is_docstring(each)]
    return node


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def source_files(root: Path, parts: Sequence[str] = PACKAGES) -> dict[str, Path]:
    """The Python files that are, or are under, `parts`, by their paths from `root`."""
    found = [file for part in parts for file in (*root.glob(part), *(root / part).rglob("*"))]
    return {
        file.relative_to(root).as_posix(): file
        for file in sorted(found)
        if file.suffix == ".py" and not file.name.startswith(".")
    }


def write_origin(study: Path) -> None:
    """Record every file of `study`, which must so far hold only what the release gave it."""
    files = {
        file.relative_to(study).as_posix(): text_hash(file)
        + (f" {syntax_hash(parse_source(file))}" if file.suffix == ".py" else "")
        for file in sorted(study.rglob("*"))
        if file.is_file()
    }
    write_json(study / ORIGIN, {"version": _ORIGIN_VERSION, "whom": VERSION, "files": files})


def read_origin(study: Path) -> dict | None:
    """None for an installed whom, a checkout, or a study from before whom 0.2."""
    path, fix = study / ORIGIN, f"Put it back with `git checkout -- {ORIGIN}`."
    if not path.is_file():
        return None
    try:
        origin = json.loads(path.read_bytes())
        if origin["version"] > _ORIGIN_VERSION:
            raise refuse(path, f"this study is from whom {origin['whom']}", "Upgrade whom.")
        return {"whom": str(origin["whom"]), "files": dict(origin["files"])}
    except (ValueError, KeyError, TypeError):
        raise refuse(path, "this is not as whom wrote it", fix) from None


def edited_code(parts: Sequence[str] = PACKAGES, root: Path = CODE_ROOT) -> dict[str, str]:
    """The files under `parts` that a study has added, removed or changed in more than comments.

    Each comes with the hash of what it is now, so equal results mean equal edits.
    """
    origin = read_origin(root)
    if origin is None:
        return {}
    present = source_files(root, parts)
    edits = {
        name: "removed"
        for name in origin["files"]
        if name.endswith(".py")
        and name not in present
        and any(Path(name).is_relative_to(part) for part in parts)
    }
    for name, file in present.items():
        text, _, syntax = origin["files"].get(name, "").partition(" ")
        if text_hash(file) != text and (now := syntax_hash(parse_source(file))) != syntax:
            edits[name] = now
    return edits
