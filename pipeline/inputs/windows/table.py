"""Windows as Parquet: a row per sample, with its arrays flat, and null where it has no pose."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from pipeline.base.errors import refuse
from pipeline.base.skeleton import JOINTS
from pipeline.base.tables import TableFormat
from pipeline.inputs.windows.cut import Window
from pipeline.talk.samples.types import Question

_KEYS = ("game", "task", "line", "place")
_ARRAYS = ("keypoints", "state", "positions", "attention")

WINDOWS = TableFormat(
    "windows",
    2,
    pa.schema(
        [
            ("game", pa.string()),
            ("task", pa.string()),
            ("line", pa.int32()),
            ("place", pa.int32()),
            ("keypoints", pa.large_list(pa.float32())),
            ("state", pa.list_(pa.int8())),
            ("positions", pa.list_(pa.float32())),
            ("attention", pa.list_(pa.float32())),  # since version 2
        ]
    ),
)


def write_windows(
    path: Path,
    samples: Sequence[Question],
    windows: Sequence[Window | None],
    outside: Mapping[str, int],
) -> None:
    columns = _key_columns(samples)
    for name in _ARRAYS:
        arrays = (getattr(window, name, None) for window in windows)
        columns[name] = [None if array is None else array.ravel() for array in arrays]
    WINDOWS.write(path, columns, {"lines_outside_video": dict(outside)})


def read_windows(path: Path, samples: Sequence[Question]) -> list[Window | None]:
    """The windows of exactly these samples, in their order."""
    table = WINDOWS.read(path)
    if table.select(_KEYS).to_pydict() != _key_columns(samples):
        raise refuse(path, "these windows were cut for other samples", "Run `dvc repro`.")
    if "attention" not in table.column_names:
        table = table.append_column("attention", pa.nulls(len(table)))
    return [
        Window(
            np.array(keypoints.values).reshape(sample.players, -1, len(JOINTS), 3),
            np.array(state.values).reshape(sample.players, -1),
            np.array(positions.values).reshape(sample.players, 2),
            np.array(cues.values).reshape(sample.players, -1) if cues.is_valid else None,
        )
        if keypoints.is_valid
        else None
        for sample, keypoints, state, positions, cues in zip(
            samples, *(table[name] for name in _ARRAYS), strict=True
        )
    ]


def lines_outside_video(path: Path) -> dict[str, int]:
    return WINDOWS.facts(path)["lines_outside_video"]


def _key_columns(samples: Sequence[Question]) -> dict[str, list]:
    return {key: [getattr(sample, key) for sample in samples] for key in _KEYS}
