"""What a source file does, as a hash."""

import ast
import hashlib
from pathlib import Path

from pipeline.base.errors import refuse

CODE_ROOT = Path(__file__).resolve().parents[2]  # of the code that is running
PACKAGES = ("pipeline", "models", "stages")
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
