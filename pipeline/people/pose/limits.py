"""How empty a pose file may be.

Every later stage holds a pose for each player at each frame, seen or not. Bounding those by the
number of detections, here, keeps the memory of all of them in proportion to the file.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.base.errors import Fault

ALWAYS_ALLOWED = 1_000_000  # frames × players: 200 MB of keypoints, or 2 hours of four at 30 fps
MOST_PER_DETECTION = 50  # frames × players, past that


def emptiness_fault(
    source: Path | str, step: NDArray, steps: int, fps: float, players: int
) -> Fault | None:
    """`step` has the frame of each detection, in order."""
    if steps * players <= max(ALWAYS_ALLOWED, MOST_PER_DETECTION * len(step)):
        return None
    bounds = np.concatenate([[-1], step, [steps]])
    gap = int(np.diff(bounds).argmax())
    cause = (
        f"it spans {steps:,} frames ({steps / fps / 3600:.1f} hours) with only {len(step):,} "
        f"detections, and has nobody from frame {bounds[gap] + 1:,} to {bounds[gap + 1] - 1:,}. "
        f"Past {ALWAYS_ALLOWED:,} frames × players, whom needs a detection for "
        f"one in {MOST_PER_DETECTION} of them"
    )
    fix = "Number the frames from 0 and remove stray entries, or split the recording."
    return Fault(source, cause, fix)
