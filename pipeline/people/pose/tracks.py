"""The people found in one video or pose file, before anyone knows who they are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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
