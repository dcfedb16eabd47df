"""Content hashes of large files, remembered so that a scan does not read every video again."""

import os
import time
from contextlib import suppress
from pathlib import Path

from pipeline.base.files import content_hash, fingerprint, store_folder, write_text

# A file written this recently could change again within one tick of its clock.
_SETTLED_SECONDS = 2
_ENTRY_VERSION = 2  # the hash, then a hash of it


def remembered_hash(path: Path) -> str:
    """Where the store's entry is damaged or cannot be written, the file is read again."""
    status = path.stat()
    stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    name = fingerprint(_ENTRY_VERSION, str(path.resolve()), stamp)
    with suppress(OSError, ValueError):
        digest, check = (store_folder("hashes") / name).read_text(encoding="ascii").split()
        if check == fingerprint(digest):
            return digest
    digest = content_hash(path)
    if time.time() - status.st_ctime > _SETTLED_SECONDS:
        with suppress(OSError):
            write_text(store_folder("hashes") / name, f"{digest} {fingerprint(digest)}")
    return digest


def folder_hash(folder: Path) -> str:
    """Of the names and contents of every file under `folder`, hidden ones aside."""
    hashes = {}
    for parent, children, names in os.walk(folder, followlinks=True):
        children[:] = [name for name in children if not name.startswith(".")]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            if path.is_file():
                hashes[path.relative_to(folder).as_posix()] = remembered_hash(path)
    return fingerprint(hashes)
