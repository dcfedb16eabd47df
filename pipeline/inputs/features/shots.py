"""Which pictures a line's image features are made of."""

import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import UPPER_BODY, indices
from pipeline.corpus.types import Game
from pipeline.inputs.feature_settings import Visual
from pipeline.inputs.settings import DataSettings
from pipeline.inputs.windows.cut import Window, window_times
from pipeline.people.players.poses import State
from pipeline.talk.samples.types import Question

# A whole frame is (video time,), a crop (video time, left, top, right, bottom), MViT (line,).
Shot = tuple[float, ...]

# Seconds from the line's start: the paper's 3 s at 0.5 s, placed like its pose window.
_FRAME_TIMES = -1.0 + 0.5 * np.arange(6)
_LEAST_CONFIDENCE = 0.2
# Joints lie inside the body; this much of its size on each side takes in the hair and hands.
_MARGIN = 0.3
_TIME_DECIMALS = 4


def shots_of(
    sample: Question, window: Window | None, game: Game, visual: Visual, settings: DataSettings
) -> list[Shot | None]:
    """A shot per step, or None where there is nothing to see or it may not be used."""
    if visual == "mvit":
        return [(float(sample.line),)]
    start = sample.start + game.offset
    times = start + _FRAME_TIMES if visual == "frames" else window_times(start, settings.windows)
    until = sample.known_until + game.offset if settings.samples.online else np.inf
    shots: list[Shot | None] = []
    for step, time in enumerate(times.round(_TIME_DECIMALS).tolist()):
        box = () if visual == "frames" else _speaker_box(window, sample.speaker, step)
        usable = box is not None and 0 <= time <= round(until, _TIME_DECIMALS)
        shots.append((time, *(box or ())) if usable else None)
    return shots


def _speaker_box(window: Window | None, speaker: int, step: int) -> tuple[float, ...] | None:
    # A buffered pose says where the speaker was, and someone else may be there now.
    if window is None or window.state[speaker, step] != State.SEEN:
        return None
    joints: NDArray = window.keypoints[speaker, step, indices(*UPPER_BODY)].astype(float)
    points = joints[np.isfinite(joints).all(axis=1) & (joints[:, 2] >= _LEAST_CONFIDENCE), :2]
    if len(points) < 2:
        return None
    margin = _MARGIN * np.ptp(points, axis=0).max()
    corners = np.concatenate([points.min(axis=0) - margin, points.max(axis=0) + margin])
    return tuple(corners.round().clip(0).tolist())
