"""The code that each stage runs, found by following its imports."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pipeline.base.code import PACKAGES, parse_source, syntax_hash, text_hash

# These decide what is said, and on how many cores: nothing that a stage writes.
SHAPES_NO_OUTPUT = frozenset(
    {"pipeline/base/errors.py", "pipeline/base/progress.py", "pipeline/base/machine.py"}
)
# Every stage reads params.yaml through these, which import each section's settings. Those imports
# are not followed: dvc.yaml ties a stage to its own sections, whose modules it imports itself.
GATHERS_SETTINGS = ("stages/params.py", "pipeline/inputs/settings.py")


@dataclass(frozen=True)
class _Module:
    hash: str
    imports: frozenset[str]  # files, from the root
    reads_files_beside_it: bool
    is_stage: bool


class StudyCode:
    """Files are named by their paths from `root`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._module = cache(self._read)

    def stages(self) -> list[str]:
        """The modules of stages/ that have a `run`."""
        files = sorted((self._root / "stages").glob("[!._]*.py"))
        return [file.stem for file in files if self._module(f"stages/{file.name}").is_stage]

    def of_stage(self, stage: str) -> dict[str, str]:
        """Each file that can shape the stage's output, with a hash that ignores comments."""
        hashes: dict[str, str] = {}
        waiting = {"stages/__init__.py", f"stages/{stage}.py"}
        while waiting:
            name = waiting.pop()
            module = self._module(name)
            hashes[name] = module.hash
            if module.reads_files_beside_it:
                for file in _data_files((self._root / name).parent):
                    hashes[file.relative_to(self._root).as_posix()] = text_hash(file)
            if name != "stages/params.py":
                waiting |= module.imports - hashes.keys() - SHAPES_NO_OUTPUT
        hashes |= {name: self._module(name).hash for name in GATHERS_SETTINGS}
        return dict(sorted(hashes.items()))

    def missing_imports(self, name: str) -> Iterator[tuple[str, int]]:
        """The study's modules that a file imports and that are not there, each with its line."""
        for node in ast.walk(parse_source(self._root / name)):
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            modules = _imported(node, name.split("/")[:-1])
            if isinstance(node, ast.ImportFrom):
                modules = [modules[0].rpartition(".")[0]]
            for module in modules:
                path = self._root.joinpath(*module.split("."))
                found = path.is_dir() or path.with_suffix(".py").is_file()
                if module.partition(".")[0] in PACKAGES and not found:
                    yield module, node.lineno

    def _read(self, name: str) -> _Module:
        source = parse_source(self._root / name)
        nodes = list(_running_nodes(source))
        imports = {
            file
            for node in nodes
            for dotted in _imported(node, name.split("/")[:-1])
            for file in self._files_of(dotted)
        }
        return _Module(
            syntax_hash(source),
            frozenset(imports),
            any(isinstance(node, ast.Name) and node.id == "__file__" for node in nodes),
            any(isinstance(node, ast.FunctionDef) and node.name == "run" for node in source.body),
        )

    def _files_of(self, dotted: str) -> Iterator[str]:
        """Importing a.b.c also runs the `__init__.py` of a and of a.b."""
        parts = dotted.split(".")
        if parts[0] in PACKAGES or (self._root / f"{parts[0]}.py").is_file():
            for depth in range(1, len(parts) + 1):
                stem = "/".join(parts[:depth])
                files = (f"{stem}/__init__.py", f"{stem}.py")
                yield from (file for file in files if (self._root / file).is_file())


def _running_nodes(source: ast.AST) -> Iterator[ast.AST]:
    """Every node, inside functions too, but not under `if TYPE_CHECKING`."""
    waiting = [source]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            waiting += node.orelse
        else:
            waiting += ast.iter_child_nodes(node)


def _imported(node: ast.AST, package: list[str]) -> list[str]:
    """In `from a import b`, b may be a module or not, so a.b is given."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if not isinstance(node, ast.ImportFrom):
        return []
    base = package[: len(package) + 1 - node.level] if node.level else []
    return [".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names]


def _data_files(folder: Path) -> Iterator[Path]:
    """Such as a page's template and scripts."""
    for path in folder.iterdir():
        if path.name.startswith((".", "__")) or path.name.endswith(("~", ".py")):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not (path / "__init__.py").exists():
            yield from _data_files(path)
