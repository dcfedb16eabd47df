import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from pipeline.base.tables import TableFormat
from pipeline.talk.samples.types import Sample, Turn
from pipeline.talk.transcripts.types import NO_TIME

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
    batches = (
        [_row(sample) for sample in samples[first : first + _ROWS_AT_ONCE]]
        for first in range(0, len(samples), _ROWS_AT_ONCE)
    )
    SAMPLES.write_batches(path, batches)


def _row(sample: Sample) -> dict[str, Any]:
    return vars(sample) | {side: [vars(turn) for turn in getattr(sample, side)] for side in _SIDES}


def read_samples(path: Path) -> list[Sample]:
    shared_turn = cache(Turn)

    def turn(speaker: int | None, speaker_name: str, text: str, start: float) -> Turn:
        # Only the very same NaN finds its entry in a cache.
        return shared_turn(speaker, speaker_name, text, NO_TIME if math.isnan(start) else start)

    return [
        Sample(**row | {side: tuple(turn(**each) for each in row[side]) for side in _SIDES})
        for batch in SAMPLES.batches(path, _ROWS_AT_ONCE)
        for row in batch.to_pylist()
    ]
