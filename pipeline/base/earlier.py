"""Finding again, by content, a file that a stage once made from a video.

A stage's folder holds only the present corpus. What it held for another corpus, branch or teammate
is in DVC's cache, and what it has dropped on this machine is also in the store.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pipeline.base.errors import InputError
from pipeline.base.files import content_hash, copy_file, remove_partial_files, store_folder


def how_to_get(stage: str, source: str, *, outdated: bool = False) -> str:
    """The fix for a result that is not found, where its `source` is not on this machine."""
    fetch = f"`dvc fetch --all-commits {stage}`, then `dvc repro`"
    if outdated:
        return f"Bring the {source}, or undo the change. If a teammate has made it so, run {fetch}."
    pull = f"Run `dvc pull {stage}` or, after a merge, {fetch}."
    return f"{pull} If nobody has pushed it, bring the {source}."


def drop_other_files(folder: Path, stage: str, suffix: str, wanted: Collection[Path]) -> None:
    """Move to the store each file that is not `wanted`: it may be the only copy on this machine."""
    folder.mkdir(parents=True, exist_ok=True)
    remove_partial_files(folder)
    for file in set(folder.glob(f"*{suffix}")) - set(wanted):
        keep_in_store(file, stage)
        file.unlink()


def keep_in_store(file: Path, stage: str) -> None:
    copy_file(file, store_folder(f"dropped/{stage}") / content_hash(file))


class EarlierFiles:
    """A stage's earlier files, by what `key_of` reads in each. They are read at first need."""

    def __init__(self, stage: str, suffix: str, key_of: Callable[[Path], object]) -> None:
        self._stage, self._suffix, self._key_of = stage, suffix, key_of

    def with_key(self, key: object) -> Iterator[Path]:
        yield from self._by_key[key]

    @cached_property
    def _by_key(self) -> dict[object, list[Path]]:
        found = defaultdict(list)
        dropped = store_folder(f"dropped/{self._stage}").iterdir()
        for file in sorted({*dropped, *_in_dvc_cache(self._suffix)}):
            # The cache also has other stages' files, and lacks those that were never fetched.
            with suppress(InputError, OSError, ValueError, KeyError, TypeError):
                found[self._key_of(file)].append(file)
        return found


def dvc_cache() -> Path:
    """That of the study in the working folder."""
    from dvc.config import Config

    return Path(Config(".dvc")["cache"].get("dir") or ".dvc/cache").absolute()


def cached_folder(cache: Path, md5: str) -> dict[str, Path]:
    """Where each file of a cached folder is, once it has been fetched. Empty if it is unknown."""
    files = cache / "files" / "md5"
    try:
        listing = json.loads((files / md5[:2] / md5[2:]).read_bytes())
    except (OSError, ValueError):
        return {}
    return {entry["relpath"]: files / entry["md5"][:2] / entry["md5"][2:] for entry in listing}


def _in_dvc_cache(suffix: str) -> Iterator[Path]:
    """The files at the top of each folder that DVC has cached, if this runs in a study."""
    if not Path(".dvc").is_dir():
        return
    cache = dvc_cache()
    for listing in cache.glob("files/md5/*/*.dir"):
        for name, file in cached_folder(cache, listing.parent.name + listing.name).items():
            if name.endswith(suffix) and "/" not in name:
                yield file
