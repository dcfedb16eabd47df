"""Every player's pose at every step of one game."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray


class State(IntEnum):
    ABSENT = 0
    BUFFERED = 1
    SEEN = 2


@dataclass(frozen=True)
class PlayerPoses:
    """Step `s` is at `s / fps` seconds of video time."""

    fps: float
    keypoints: NDArray[np.float32]  # (step, player, joint, x y confidence) in pixels; NaN if absent
    state: NDArray[np.int8]  # (step, player) of `State`
