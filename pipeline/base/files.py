"""Writing whole files or nothing, content hashes, and the store for costly work."""

import errno
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from pipeline.base.errors import Fault, refuse

_PARTIAL = ".partial-"
_OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT)


def real_path(path: Path) -> Path:
    """Where a write to `path` lands. `nowhere/../study` is `study`, though it does not exist."""
    return Path(os.path.realpath(path))


def _partial_name(path: Path) -> Path:
    # The suffix stays last, because FFmpeg and Matplotlib choose a format by it.
    return path.with_name(f"{_PARTIAL}{os.getpid()}-{_name_digest(path)}{path.suffix[:16]}")


def _name_digest(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        remove_folder(path)
    elif os.path.lexists(path):
        path.unlink()


def remove_folder(folder: Path) -> None:
    """Even with read-only files in it, such as git's objects, which Windows will not delete."""
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        return
    except PermissionError:
        for path in folder.rglob("*"):
            if not path.is_symlink():
                path.chmod(path.stat().st_mode | stat.S_IWUSR)
        shutil.rmtree(folder)


@contextmanager
def _blaming(path: Path, partial: Path) -> Iterator[None]:
    """A failed write names the file that was asked for, where libraries name none or `partial`."""
    try:
        yield
    except OSError as error:
        unnamed = error.filename is None and error.errno in _OUT_OF_SPACE
        if error.errno and (unnamed or partial.name in str(error.filename)):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise


def os_fault(error: OSError, subject: Path | str = "whom") -> Fault:
    """What the system refused, and the fix. `subject` is named if the error names no file."""
    place = os.fsdecode(error.filename) if isinstance(error.filename, str | bytes | Path) else None
    in_store = place is not None and Path(place).absolute().is_relative_to(_store_root())
    if error.errno in _OUT_OF_SPACE:
        cause, fix = "the disk is full", "Free some space, and run this again."
    else:
        cause, fix = error.strerror or str(error), "Check the path and its permissions."
    if in_store:
        fix = "It is in whom's store: fix that, or set WHOM_CACHE to another folder."
    return Fault(place or subject, cause, fix)


@contextmanager
def atomic_file(path: Path, private: bool = False) -> Iterator[Path]:
    """Yield a path to write; it replaces `path` only if the block finishes.

    A symbolic link is written through, and a file that is replaced keeps its permissions.
    A new file that is `private` can be read by its owner alone.
    """
    target = real_path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(_partial_name(path).name)
    try:
        with _blaming(path, partial):
            if private or target.exists():
                partial.touch(0o600)
            yield partial
            _copy_permissions(target, partial)
            partial.replace(target)
    finally:
        _remove(partial)


def _copy_permissions(old: Path, new: Path) -> None:
    # There may be no old file, and some drives have no modes or groups.
    with suppress(OSError):
        shutil.copymode(old, new)
        if hasattr(os, "chown"):
            os.chown(new, -1, old.stat().st_gid)


def check_unused(folder: Path) -> None:
    """Refuse anything but a new or an empty folder. What a killed run left does not count."""
    target = real_path(folder)
    if os.path.lexists(target) and not (
        target.is_dir() and all(entry.name.startswith(_PARTIAL) for entry in target.iterdir())
    ):
        raise refuse(folder, "this exists already", "Name a new or empty folder.")


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a folder to fill, whose content is at `path` once the block finishes.

    This is for a folder that the user names: nothing is ever replaced.
    """
    check_unused(path)
    target = real_path(path)
    # An empty folder is filled in place, since a shell may be standing in it.
    in_place = target.exists()
    with scratch_folder(target / target.name if in_place else target) as partial:
        yield partial
        check_unused(path)
        if in_place:
            for entry in list(partial.iterdir()):
                entry.rename(target / entry.name)
        else:
            partial.rename(target)


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """A hidden folder beside `path`. If the block finishes, those of killed runs go with it."""
    partial = _partial_name(path)
    _remove(partial)
    try:
        with _blaming(path, partial):
            partial.mkdir(parents=True)
            yield partial
        for left in path.parent.glob(f"{_PARTIAL}*-{_name_digest(path)}*"):
            _remove(left)
    finally:
        _remove(partial)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder to fill; it replaces `path`, with all in it, if the block finishes.

    This is only for folders that are whom's own, such as a stage's output.
    """
    path = real_path(path.parent) / path.name
    partial = _partial_name(path)
    earlier = partial.with_name(f"{partial.name}.earlier")
    _remove(partial)
    try:
        with _blaming(path, partial):
            partial.mkdir(parents=True)
            yield partial
            if path.exists():
                path.rename(earlier)
            partial.rename(path)
    finally:
        if earlier.exists() and not path.exists():
            earlier.rename(path)
        _remove(partial)
        _remove(earlier)


def remove_partial_files(folder: Path) -> None:
    """Clear what killed writers left in `folder`. The caller must be its only writer."""
    for partial in folder.glob(f"{_PARTIAL}*"):
        _remove(partial)


def write_text(path: Path, text: str, private: bool = False) -> None:
    with atomic_file(path, private) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def copy_file(source: Path, target: Path) -> None:
    with atomic_file(target) as partial:
        shutil.copyfile(source, partial)


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(*parts: object) -> str:
    """A stable name for JSON-like values: the key of a piece of work in the store."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def code_fingerprint(folder: Path) -> str:
    """It changes when any Python file under this folder does."""
    # Files are read as text, so that Windows line ends make no difference.
    return fingerprint([file.read_text(encoding="utf-8") for file in sorted(folder.rglob("*.py"))])


def store_folder(kind: str) -> Path:
    """Where one kind of costly work is kept: outside every DVC output, so that it outlives them."""
    folder = _store_root() / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _store_root() -> Path:
    return Path(os.environ.get("WHOM_CACHE") or user_cache_path("whom")).expanduser().absolute()


def store_lock(entry: Path) -> FileLock:
    """Held while an entry is computed, so that two runs on one store never write it at once."""
    return FileLock(entry.with_name(f"{entry.name}.lock"))


def describe_folder(folder: Path, description: str) -> None:
    """For a stage's folder that may hold nothing: DVC would warn of that at every later stage."""
    write_text(folder / "about.txt", f"{description}\n")
