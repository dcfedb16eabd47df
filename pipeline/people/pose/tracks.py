"""The people found in one video or pose file, before they have names, and their Parquet table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.base.skeleton import JOINTS
from pipeline.base.tables import TableFormat

UNTRACKED = -1


@dataclass(frozen=True)
class Tracks:
    """One row per person and step, in order of step. Step `s` is at `s / fps` seconds."""

    fps: float
    steps: int  # the length of the recording, with any empty steps at its end
    step: NDArray[np.int32]  # (row,)
    track: NDArray[np.int32]  # (row,) UNTRACKED where the source gives no identity
    box: NDArray[np.float32]  # (row, x y width height) in pixels of the upright frame
    keypoints: NDArray[np.float32]  # (row, joint, x y confidence); NaN where missing
    appearance: NDArray[np.float32] | None = None  # (row, feature), where there were pixels
    size: tuple[int, int] | None = None  # the upright frame's width and height
    cuts: tuple[int, ...] = ()  # the steps at which another shot begins

    def mapped(self, matrix: NDArray) -> "Tracks":
        """In other pixels. `matrix` is a 3 x 3 affine map that keeps boxes square to the axes."""
        turn, shift = matrix[:2, :2].T, matrix[:2, 2]
        keypoints = self.keypoints.copy()
        keypoints[..., :2] = keypoints[..., :2] @ turn + shift
        corner, size = self.box[:, :2] @ turn + shift, self.box[:, 2:] @ turn
        box = np.hstack([np.minimum(corner, corner + size), abs(size)]).astype(np.float32)
        return replace(self, box=box, keypoints=keypoints)


TRACKS = TableFormat(
    "tracks",
    1,
    pa.schema(
        [
            ("time", pa.float64()),
            ("step", pa.int32()),
            ("track", pa.int32()),
            ("box", pa.list_(pa.float32(), 4)),
            ("keypoints", pa.list_(pa.float32(), len(JOINTS) * 3)),
            ("appearance", pa.list_(pa.float32())),  # empty where there were no pixels
        ]
    ),
)


def write_tracks(path: Path, tracks: Tracks, origin: Mapping[str, Any] | None = None) -> None:
    """`origin` says what the tracks were made from; `read_origin` gives it back."""
    rows = len(tracks.step)
    features = None if tracks.appearance is None else tracks.appearance.shape[1]
    appearance = np.empty(0) if tracks.appearance is None else tracks.appearance
    starts = pa.array(np.arange(rows + 1) * (features or 0), pa.int32())
    columns = {
        "time": tracks.step / tracks.fps,
        "step": tracks.step,
        "track": tracks.track,
        "box": pa.FixedSizeListArray.from_arrays(_flat(tracks.box), 4),
        "keypoints": pa.FixedSizeListArray.from_arrays(_flat(tracks.keypoints), len(JOINTS) * 3),
        "appearance": pa.ListArray.from_arrays(starts, _flat(appearance)),
    }
    facts = {
        "fps": float(tracks.fps),
        "steps": int(tracks.steps),
        "size": tracks.size and [int(side) for side in tracks.size],
        "cuts": [int(step) for step in tracks.cuts],
        "features": features,
        "origin": dict(origin or {}),
    }
    TRACKS.write(path, columns, facts)


def read_tracks(path: Path) -> Tracks:
    facts, table = TRACKS.facts(path), TRACKS.read(path)

    def block(name: str, *shape: int) -> NDArray[np.float32]:
        values = table[name].combine_chunks().flatten()
        return np.array(values, np.float32).reshape(len(table), *shape)

    return Tracks(
        fps=facts["fps"],
        steps=facts["steps"],
        step=np.array(table["step"], np.int32),
        track=np.array(table["track"], np.int32),
        box=block("box", 4),
        keypoints=block("keypoints", len(JOINTS), 3),
        appearance=None if facts["features"] is None else block("appearance", facts["features"]),
        size=tuple(facts["size"]) if facts["size"] else None,
        cuts=tuple(facts["cuts"]),
    )


def read_origin(path: Path) -> dict[str, Any]:
    return TRACKS.facts(path)["origin"]


def _flat(values: NDArray) -> pa.Array:
    return pa.array(np.asarray(values, np.float32).ravel())
