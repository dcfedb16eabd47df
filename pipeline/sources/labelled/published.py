"""A data set's files as its makers publish them: a zip file, or the folder that it unpacks to."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from pipeline.base.errors import refuse
from pipeline.base.text.limits import MAX_FILE_BYTES

DOWNLOAD_AGAIN = "Download the data set again."


@dataclass(frozen=True)
class PublishedFile:
    path: Path | zipfile.Path
    size: int

    @property
    def name(self) -> str:
        return self.path.name

    def __str__(self) -> str:
        return str(self.path)

    def read_bytes(self) -> bytes:
        if self.size > MAX_FILE_BYTES:
            cause = f"the file has {self.size:,} bytes; the limit is {MAX_FILE_BYTES:,}"
            raise refuse(str(self), cause, "Check that this is the right data set.")
        try:
            return self.path.read_bytes()
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise refuse(str(self), f"it cannot be read ({error})", DOWNLOAD_AGAIN) from None

    @contextmanager
    def expecting(self, content: str) -> Iterator[None]:
        """Programs write these files, so any surprise in one has the same cause and fix."""
        try:
            yield
        except (ValueError, LookupError, TypeError, SyntaxError, RecursionError) as error:
            cause = f"this is not {content} as published ({type(error).__name__}: {error})"
            raise refuse(str(self), cause, DOWNLOAD_AGAIN) from None


@dataclass(frozen=True)
class Published:
    root: Path
    files: dict[str, PublishedFile]  # by name, without the folder

    def required(self, pattern: str, fix: str = DOWNLOAD_AGAIN) -> list[PublishedFile]:
        found = [file for name, file in sorted(self.files.items()) if fnmatchcase(name, pattern)]
        if not found:
            raise refuse(self.root, f"it holds no file named {pattern}", fix)
        return found


@contextmanager
def open_published(root: Path) -> Iterator[Published]:
    """Of files with one name, the least deep is taken: a repository has build copies below."""
    with ExitStack() as stack:
        if root.is_dir():
            paths = [path for path in root.rglob("*") if path.is_file()]
            files = [PublishedFile(path, path.stat().st_size) for path in paths]
        else:
            archive = stack.enter_context(_open_zip(root))
            files = [
                PublishedFile(zipfile.Path(archive, entry.filename), entry.file_size)
                for entry in archive.infolist()
                if not entry.is_dir()
            ]
        deepest_first = sorted(files, key=lambda file: (-len(Path(str(file)).parts), str(file)))
        yield Published(root, {file.name: file for file in deepest_first})


def _open_zip(path: Path) -> zipfile.ZipFile:
    fix = "Name the data set's zip file, or the folder that it unpacks to."
    if not path.exists():
        raise refuse(path, "there is no such file or folder", fix)
    try:
        return zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise refuse(path, "this is neither a folder nor a whole zip file", fix) from None
    except OSError as error:
        raise refuse(path, f"it cannot be read ({error.strerror})", "Check its rights.") from None
