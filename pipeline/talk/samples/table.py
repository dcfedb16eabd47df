"""The table of labelled questions that the `samples` stage writes."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from pipeline.base.tables import TableFormat
from pipeline.talk.samples.types import Question

SAMPLES = TableFormat(
    "samples",
    2,  # 1 also held each sample's context, which now comes from the table of utterances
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
        ]
    ),
)


def write_samples(path: Path, samples: Sequence[Question]) -> None:
    SAMPLES.write(path, [vars(sample) for sample in samples])


def read_samples(path: Path) -> list[Question]:
    return [Question(**row) for row in SAMPLES.read(path, SAMPLES.schema.names).to_pylist()]
