"""Writing whole files or nothing, content hashes, and the store for costly work."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

_PARTIAL = ".partial-"


def _partial_name(path: Path) -> Path:
    # The suffix stays last, because FFmpeg and Matplotlib choose a format by it.
    digest = hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]
    return path.with_name(f"{_PARTIAL}{os.getpid()}-{digest}{path.suffix[:16]}")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a path to write; it replaces `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial_name(path)
    try:
        yield partial
        partial.replace(path)
    finally:
        _remove(partial)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder to fill; it replaces `path` only if the block finishes."""
    path = path.absolute()
    partial = _partial_name(path)
    earlier = partial.with_name(f"{partial.name}.earlier")
    _remove(partial)
    partial.mkdir(parents=True)
    try:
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


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(*parts: object) -> str:
    """A stable name for JSON-like values: the key of a piece of work in the store."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def code_fingerprint(*sources: Path) -> str:
    """Changes when any of these Python files, or any under these folders, does."""
    files = [
        file
        for source in sources
        for file in (sorted(source.rglob("*.py")) if source.is_dir() else [source])
    ]
    # Read as text, so that a checkout with Windows line ends agrees with everyone else's.
    return fingerprint([file.read_text(encoding="utf-8") for file in files])


def store_folder(kind: str) -> Path:
    """Where one kind of costly work is kept: outside every DVC output, so that it outlives them."""
    folder = Path(os.environ.get("WHOM_CACHE") or user_cache_path("whom")).expanduser() / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder.absolute()


def store_lock(entry: Path) -> FileLock:
    """Held while an entry is computed, so that two runs on one store never write it at once."""
    return FileLock(entry.with_name(f"{entry.name}.lock"))


def describe_folder(folder: Path, description: str) -> None:
    """For a stage's folder that may hold nothing: DVC would warn of that at every later stage."""
    with atomic_file(folder / "about.txt") as partial:
        partial.write_text(f"{description}\n", encoding="utf-8")
