"""The one rule for a file that a command writes where the user says, so that no work is lost.

A file is replaced only if the same command wrote it and nobody has changed it since. With
`--overwrite` any other is replaced too, and a copy of it is kept. An input is never replaced.
"""

import filecmp
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from pipeline.base.errors import notice, refuse
from pipeline.base.files import (
    atomic_file,
    content_hash,
    fingerprint,
    real_path,
    scratch_folder,
    store_folder,
    write_json,
)

# What whom reads in a corpus or a model folder, or in a folder of several.
_READ_IN_A_FOLDER = (
    *("games.csv", "anchors.csv", "aliases.csv", "corpus.json"),
    *("transcripts/*", "videos/*", "poses/**/*", "mvit/*"),
    *("model.json", "*.safetensors", "language/*"),
)
_RECORD_VERSION = 1


@dataclass(frozen=True)
class Guard:
    """Call `check` before any long work, and write inside `writing`, which checks again."""

    command: str  # such as "predict", or "predict --probabilities" for a second kind of output
    inputs: Sequence[Path | None] = ()  # files, corpora and model folders
    overwrite: bool = False

    def check(self, *outputs: Path | None) -> None:
        at_risk = {}
        for output in filter(None, outputs):
            self._check_place(output)
            if not self.overwrite and (reason := self._reason_to_keep(output)):
                at_risk[output] = reason
        if at_risk:
            (output, reason), *others = at_risk.items()
            more = f", and {len(others)} more file(s) would be lost too" if others else ""
            fix = (
                "Move it, write somewhere else, or add --overwrite, which keeps the old file as "
                f"{_copy_name(output).name}."
            )
            raise refuse(output, f"{reason}{more}", fix)

    @contextmanager
    def writing(self, output: Path, keep_at: Path | None = None) -> Iterator[None]:
        """The block writes `output` with `atomic_file`, or removes it.

        A copy that `--overwrite` keeps is named after `keep_at`, or else after `output`.
        """
        self.check(output)
        target, copy = real_path(output), None
        if self.overwrite and self._reason_to_keep(output):
            with atomic_file(copy := _copy_name(keep_at or output), private=True) as partial:
                shutil.copy2(target, partial)
        try:
            yield
        except BaseException:
            if copy and target.is_file() and filecmp.cmp(copy, target, shallow=False):
                copy.unlink()
            raise
        if copy:
            notice(f"Kept the old {output} as {copy if keep_at else copy.name}.")
        # Without a record, the next run asks for --overwrite: that is no reason to fail this one.
        with suppress(OSError):
            write_json(_record(target), {"command": self.command, "sha256": content_hash(target)})

    @contextmanager
    def writing_folder(self, folder: Path, earlier: Iterable[Path] | None = None) -> Iterator[Path]:
        """Yield an empty folder to fill. Once that is whole, its files move into `folder`.

        With `earlier`, the folder is one result, which is shared whole. Those files are removed,
        under the same rule, and copies go to FOLDER.bak, since they may hold names that are now
        hidden. Any other files stay.
        """
        place = real_path(folder)

        def writing(path: Path) -> AbstractContextManager[None]:
            keep_at = Path(f"{place}.bak", path.relative_to(folder))
            return self.writing(path, None if earlier is None else keep_at)

        with scratch_folder(place / "results" if place.is_dir() else place) as scratch:
            yield scratch
            made = sorted(filter(Path.is_file, scratch.rglob("*")))
            outputs = {folder / file.relative_to(scratch): file for file in made}
            outdated = [path for path in earlier or () if path not in outputs]
            self.check(*outputs, *outdated)
            # First, since an old name may differ from a new one only in letter case.
            for path in outdated:
                with writing(path):
                    (real_path(path.parent) / path.name).unlink(missing_ok=True)
            for path, file in outputs.items():
                with writing(path), atomic_file(path) as partial:
                    shutil.move(file, partial)

    def _check_place(self, output: Path) -> None:
        target = real_path(output)
        if _identity(target) in self._input_identities:
            raise refuse(output, "this is an input, which would be lost", "Name another file.")
        if os.path.lexists(target) and not target.is_file():
            cause = "this is a folder" if target.is_dir() else "this is not an ordinary file"
            raise refuse(output, cause, "Name a file.")
        parent = next(filter(os.path.lexists, target.parents))
        if not parent.is_dir():
            raise refuse(parent, "this is a file", "Name a folder.")
        if not os.access(parent, os.W_OK | os.X_OK):
            raise refuse(parent, "you may not write in this folder", "Write somewhere else.")

    def _reason_to_keep(self, output: Path) -> str | None:
        target = real_path(output)
        if not target.exists() or not target.stat().st_size:
            return None
        try:
            record = json.loads(_record(target).read_bytes())
            command, digest = record["command"], record["sha256"]
        except (OSError, ValueError, KeyError, TypeError):
            return "it exists, and whom has no record of writing it"
        if digest != content_hash(target):
            return f"it has been changed since `whom {command}` wrote it"
        return None if command == self.command else f"it holds what `whom {command}` wrote"

    @cached_property
    def _input_identities(self) -> set[object]:
        files = [real_path(path) for path in self.inputs if path]
        patterns = [f"{depth}{name}" for depth in ("", "*/") for name in _READ_IN_A_FOLDER]
        for folder in [*filter(Path.is_dir, files)]:
            files += [file for pattern in patterns for file in folder.glob(pattern)]
        return set(map(_identity, files))


def _identity(path: Path) -> object:
    """The same under every name of a file: links, and other letter cases."""
    try:
        status = path.stat()
    except OSError:
        return path
    # Some network drives give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else real_path(path)


def _record(target: Path) -> Path:
    return store_folder("written") / fingerprint(_RECORD_VERSION, str(target))


def _copy_name(output: Path) -> Path:
    """It ends in .bak, so that a folder's copy is never read as one more transcript."""
    target = real_path(output)
    names = (f"{target.name}{f'.{number}' if number > 1 else ''}.bak" for number in count(1))
    return next(copy for name in names if not os.path.lexists(copy := target.with_name(name)))
