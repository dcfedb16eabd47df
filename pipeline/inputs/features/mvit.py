"""A corpus's `mvit/<game>.npy`: a row of ready-made features for each line of the transcript."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipeline.base.errors import refuse
from pipeline.inputs.features.shots import Shot
from pipeline.inputs.features.table import Vectors

_FIX = "It needs a row of floats for each line; `whom import` writes one."


def mvit_vectors(path: Path, shots: Sequence[Shot], lines: int) -> Vectors:
    """A row that is all NaN gets None."""
    try:
        rows = np.lib.format.open_memmap(path, "r")
    except Exception:  # NumPy's reader of headers raises many kinds.
        raise refuse(path, "this is not a whole .npy file of numbers", _FIX) from None
    if rows.ndim < 2 or rows.dtype.kind != "f" or not rows.size:
        raise refuse(path, f"it holds {rows.dtype} in the shape {rows.shape}", _FIX)
    if len(rows) != lines:
        raise refuse(path, f"it has {len(rows)} rows, and the transcript {lines} lines", _FIX)
    vectors = {shot: np.array(rows[int(shot[0])], np.float32).ravel() for shot in shots}
    if any(np.isinf(vector).any() for vector in vectors.values()):
        raise refuse(path, "it holds an infinite number", "Write NaN for what is missing.")
    return {shot: None if np.isnan(vector).all() else vector for shot, vector in vectors.items()}
