"""Parquet tables that say what they are and which version of their format they follow."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.base.errors import refuse
from pipeline.base.files import atomic_file

Content = Mapping[str, Any] | list[dict[str, Any]]  # a mapping of columns, or a list of rows

_KEY = b"whom"
# A CRC-32 of the whole file, in which its own digits count as zeros. Parquet's page checksums
# would leave the pages' headers and the footer, with the facts, unguarded.
_CHECKSUM_KEY = "whom.crc32"
_CHECKSUM_MARK = b"whom-crc32:"
_ZEROS = b"00000000"
_CHUNK_BYTES = 2**22
_FIX = "Delete it; then `dvc pull` it, or run the command that wrote it again."


@dataclass(frozen=True)
class TableFormat:
    """A table's name, version and columns. Declare each once, beside the code that makes it."""

    name: str
    version: int
    schema: pa.Schema

    def schema_with(self, facts: Mapping[str, Any] | None = None) -> pa.Schema:
        """The schema as stored; `facts` are JSON values that hold for the whole table."""
        header = {"format": self.name, "version": self.version, "facts": dict(facts or {})}
        return self.schema.with_metadata({_KEY: json.dumps(header, sort_keys=True)})

    def write(self, path: Path, content: Content, facts: Mapping[str, Any] | None = None) -> None:
        self.write_batches(path, [content], facts)

    def write_batches(
        self, path: Path, batches: Iterable[Content], facts: Mapping[str, Any] | None = None
    ) -> None:
        """Only one batch is in memory at a time."""
        schema = self.schema_with(facts)
        with atomic_file(path) as partial:
            with pq.ParquetWriter(partial, schema, compression="zstd") as file:
                for batch in batches:
                    build = (
                        pa.Table.from_pylist if isinstance(batch, list) else pa.Table.from_pydict
                    )
                    file.write_table(build(batch, schema=schema))
                file.add_key_value_metadata({_CHECKSUM_KEY: _CHECKSUM_MARK + _ZEROS})
            _stamp_checksum(partial)

    def facts(self, path: Path) -> dict[str, Any]:
        """The facts stored with a table, after checking that it is one of these."""
        with _blaming(path):
            header = json.loads((pq.read_schema(path).metadata or {}).get(_KEY, "{}"))
            if header.get("format") != self.name:
                raise refuse(path, f"this is not a whom {self.name} table", _FIX)
            if header["version"] > self.version:
                cause = f"its format is version {header['version']}; this whom reads {self.version}"
                raise refuse(path, cause, "Upgrade whom.")
            return header["facts"]

    def read(self, path: Path, columns: Sequence[str] | None = None) -> pa.Table:
        with self._opened(path) as file:
            return file.read(columns)

    def batches(
        self, path: Path, rows: int, columns: Sequence[str] | None = None
    ) -> Iterator[pa.RecordBatch]:
        """At most `rows` at a time."""
        with self._opened(path) as file:
            yield from file.iter_batches(rows, columns=columns)

    def rows(self, path: Path) -> list[dict[str, Any]]:
        return self.read(path).to_pylist()

    @contextmanager
    def _opened(self, path: Path) -> Iterator[pq.ParquetFile]:
        self.facts(path)
        with _blaming(path), pq.ParquetFile(path) as file:
            # Tables from before whom 0.2 have no checksum.
            if (place := _checksum_place(path)) is not None:
                stored, computed = _checksums(path, place)
                if stored != computed:
                    raise refuse(path, "this is damaged: it differs from its checksum", _FIX)
            yield file


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        fix = "Run the command that writes it, or `dvc pull` it."
        raise refuse(path, "there is no such file", fix) from None
    except PermissionError:
        raise refuse(path, "you may not read this file", "Check its permissions.") from None
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise refuse(path, f"this is not a whole Parquet file ({error})", _FIX) from None


def _checksum_place(path: Path) -> int | None:
    """Where the checksum's digits are. A Parquet file ends: footer, footer's length, "PAR1"."""
    with path.open("rb") as file:
        end = file.seek(-8, 2)
        start = file.seek(end - int.from_bytes(file.read(4), "little"))
        found = file.read().rfind(_CHECKSUM_MARK)
    return None if found < 0 else start + found + len(_CHECKSUM_MARK)


def _checksums(path: Path, place: int) -> tuple[bytes, bytes]:
    """The digits that the file holds, and those that it should."""
    with path.open("rb") as file:
        crc = 0
        while chunk := file.read(min(_CHUNK_BYTES, place - file.tell())):
            crc = zlib.crc32(chunk, crc)
        stored = file.read(len(_ZEROS))
        return stored, b"%08x" % zlib.crc32(_ZEROS + file.read(), crc)


def _stamp_checksum(path: Path) -> None:
    place = _checksum_place(path)
    assert place is not None
    _, digits = _checksums(path, place)
    with path.open("r+b") as file:
        file.seek(place)
        file.write(digits)
