from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.base.files import atomic_file
from pipeline.base.tables import TableFormat
from pipeline.talk.samples.types import Sample, Turn

_TURNS = pa.list_(
    pa.struct(
        [
            ("speaker", pa.int16()),
            ("speaker_name", pa.string()),
            ("text", pa.string()),
            ("start", pa.float64()),
        ]
    )
)
SAMPLES = TableFormat(
    "samples",
    1,
    pa.schema(
        [
            ("game", pa.string()),
            ("task", pa.string()),
            ("line", pa.int32()),
            ("place", pa.int32()),
            ("players", pa.int16()),
            ("speaker", pa.int16()),
            ("start", pa.float64()),
            ("end", pa.float64()),
            ("text", pa.string()),
            ("label", pa.int16()),
            ("before", _TURNS),
            ("after", _TURNS),
        ]
    ),
)
_SIDES = ("before", "after")
# Neighbouring samples repeat each other's context, so all rows at once would fill the memory.
_ROWS_AT_ONCE = 512


def write_samples(path: Path, samples: Sequence[Sample]) -> None:
    schema = SAMPLES.schema_with()
    with (
        atomic_file(path) as partial,
        pq.ParquetWriter(partial, schema, compression="zstd") as file,
    ):
        for first in range(0, len(samples), _ROWS_AT_ONCE):
            rows = [_row(sample) for sample in samples[first : first + _ROWS_AT_ONCE]]
            file.write_table(pa.Table.from_pylist(rows, schema))


def _row(sample: Sample) -> dict[str, Any]:
    return vars(sample) | {side: [vars(turn) for turn in getattr(sample, side)] for side in _SIDES}


def read_samples(path: Path) -> list[Sample]:
    SAMPLES.facts(path)
    shared_turn, samples = cache(Turn), []
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(_ROWS_AT_ONCE):
            for row in batch.to_pylist():
                sides = {side: tuple(shared_turn(**turn) for turn in row[side]) for side in _SIDES}
                samples.append(Sample(**row | sides))
    return samples
