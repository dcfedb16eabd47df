"""The code that each stage runs, found by following its imports."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import grimp

from pipeline.base.code import CODE_ROOT, PACKAGES, parse_source, syntax_hash, text_hash
from pipeline.base.files import fingerprint, store_folder, write_json

# These decide what is said, and on how many cores: nothing that a stage writes.
SHAPES_NO_OUTPUT = ("pipeline.base.errors", "pipeline.base.progress", "pipeline.base.machine")
# Every stage reads params.yaml through these, which import each section's settings. Those imports
# are not followed: dvc.yaml ties a stage to its own sections, whose modules it imports itself.
_PARAMS, _DATA_SETTINGS = "stages.params", "pipeline.inputs.settings"


class StageCode:
    """Of the whom that is running. Files are named by their paths from its root."""

    def __init__(self) -> None:
        self._sources = {
            ".".join(file.relative_to(CODE_ROOT).with_suffix("").parts).removesuffix(
                ".__init__"
            ): file
            for package in PACKAGES
            for file in sorted((CODE_ROOT / package).rglob("[!.]*.py"))
        }
        self._hashes = _syntax_hashes(self._sources)
        graph = grimp.build_graph(*PACKAGES, exclude_type_checking_imports=True, cache_dir=None)
        for module in SHAPES_NO_OUTPUT:
            graph.remove_module(module)
        for imported in graph.find_modules_directly_imported_by(_PARAMS):
            graph.remove_import(importer=_PARAMS, imported=imported)
        for module in graph.modules:
            # Importing a.b.c also runs the `__init__.py` of a.b.
            if package := module.rpartition(".")[0]:
                graph.add_import(importer=module, imported=package)
        self._graph = graph

    def stages(self) -> list[str]:
        """The modules of stages/ that have a `run`."""
        files = sorted((CODE_ROOT / "stages").glob("[!._]*.py"))
        return [file.stem for file in files if re.search(rb"^def run\(", file.read_bytes(), re.M)]

    def of_stage(self, stage: str, by_name: Collection[str] = ()) -> dict[str, str]:
        """Each file that can shape the stage's output, with a hash that ignores comments.

        `by_name` are the modules that it loads with no import statement.
        """
        roots, hashes = {f"stages.{stage}", *by_name}, {}
        for module in roots.union([_DATA_SETTINGS], *map(self._graph.find_upstream_modules, roots)):
            hashes[file := self._sources[module]] = self._hashes[module]
            if b"__file__" in file.read_bytes():
                hashes |= {path: text_hash(path) for path in _data_files(file.parent)}
        return dict(sorted((it.relative_to(CODE_ROOT).as_posix(), hashes[it]) for it in hashes))


def _syntax_hashes(sources: dict[str, Path]) -> dict[str, str]:
    """They are kept in the store, since parsing all the code would slow every `dvc repro`."""
    key = fingerprint({module: text_hash(file) for module, file in sources.items()})
    entry = store_folder("code") / f"{key}.json"
    with suppress(OSError, ValueError, TypeError):
        hashes, check = json.loads(entry.read_bytes())
        if check == fingerprint(hashes):
            return hashes
    hashes = {module: syntax_hash(parse_source(file)) for module, file in sources.items()}
    write_json(entry, [hashes, fingerprint(hashes)])
    return hashes


def _data_files(folder: Path) -> Iterator[Path]:
    """Such as a page's template and scripts."""
    for path in folder.iterdir():
        if path.name.startswith((".", "_")) or path.name.endswith(("~", ".py")):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not (path / "__init__.py").exists():
            yield from _data_files(path)
