"""Content hashes of large files, remembered so that a scan does not read every video again."""

import os
import time
from pathlib import Path

from pipeline.base.files import content_hash, fingerprint, store_folder, write_text

# A file written this recently could change again within one tick of its clock.
_SETTLED_SECONDS = 2


def remembered_hash(path: Path) -> str:
    status = path.stat()
    stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    entry = store_folder("hashes") / fingerprint(str(path.resolve()), stamp)
    if entry.is_file():
        return entry.read_text(encoding="utf-8")
    digest = content_hash(path)
    if time.time() - status.st_ctime > _SETTLED_SECONDS:
        write_text(entry, digest)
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
