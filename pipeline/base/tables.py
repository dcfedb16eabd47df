"""Parquet tables that say what they are and which version of their format they follow."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.base.errors import refuse
from pipeline.base.files import atomic_file

_KEY = b"whom"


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

    def write(
        self,
        path: Path,
        content: Mapping[str, Any] | list[dict[str, Any]],
        facts: Mapping[str, Any] | None = None,
    ) -> None:
        """Write a mapping of columns, or a list of rows."""
        build = pa.Table.from_pylist if isinstance(content, list) else pa.Table.from_pydict
        table = build(content, schema=self.schema_with(facts))
        with atomic_file(path) as partial:
            pq.write_table(table, partial, compression="zstd")

    def facts(self, path: Path) -> dict[str, Any]:
        """The facts stored with a table, after checking that it is one of these."""
        fix = "Run the command that wrote it again, or `dvc pull` it."
        try:
            metadata = pq.read_schema(path).metadata or {}
        except FileNotFoundError:
            raise refuse(path, "there is no such file", fix) from None
        except (pa.ArrowException, OSError) as error:
            raise refuse(path, f"this is not a whole Parquet file ({error})", fix) from None
        header = json.loads(metadata.get(_KEY, "{}"))
        if header.get("format") != self.name:
            raise refuse(path, f"this is not a whom {self.name} table", fix)
        if header["version"] > self.version:
            cause = f"its format is version {header['version']}; this whom reads {self.version}"
            raise refuse(path, cause, "Upgrade whom.")
        return header["facts"]

    def read(self, path: Path) -> pa.Table:
        self.facts(path)
        with pq.ParquetFile(path) as file:
            return file.read()

    def rows(self, path: Path) -> list[dict[str, Any]]:
        return self.read(path).to_pylist()
