"""Whether a pose file fits the video beside it, in time and in pixels."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.base.errors import Fault, refuse
from pipeline.base.skeleton import GAZE, SHOULDERS, indices
from pipeline.base.video.frames import video_info
from pipeline.base.video.timeline import Timeline
from pipeline.people.pose.tracks import Tracks

_FACE = indices(*GAZE)
# The lengths may differ by these seconds and this share, which allows 30 to be given for 29.97.
_SPARE_SECONDS, _SPARE_SHARE = 1.0, 0.005
_SAME_RATE = 0.02  # rates that differ by a smaller share count as one
_MOST_OUTSIDE = 0.1  # the share of poses whose face and shoulders may lie outside the frame


def rate_faults(tracks: Tracks, video: Path, timeline: Timeline) -> list[Fault]:
    """Poses may end early, as when everyone leaves, unless a wrong rate explains it better."""
    seconds, frames = tracks.steps / tracks.fps, len(timeline.times)
    spare = _SPARE_SECONDS + _SPARE_SHARE * timeline.duration
    video_rate, fitting_rate = frames / timeline.duration, tracks.steps / timeline.duration
    is_too_fast = tracks.fps > video_rate * (1 + _SAME_RATE) and tracks.steps <= frames + 1
    # An interlaced video reports its fields a second, which are twice its frames.
    is_field_rate = abs(2 * fitting_rate / tracks.fps - 1) < _SAME_RATE
    ends_late = seconds - 1 / tracks.fps > timeline.duration + spare
    ends_early = seconds < timeline.duration - spare and (is_too_fast or is_field_rate)
    if not (ends_late or ends_early):
        return []
    cause = (
        f"it lasts {timeline.duration:.1f} s, but its {tracks.steps:,} frames of poses last "
        f"{seconds:.1f} s at {tracks.fps:g} a second; {fitting_rate:.4g} a second would fit"
    )
    fix = (
        "Correct --pose-fps or pose_fps, and check that the poses are of this video. If the rate "
        'is right and they end early, add an entry with "keypoints": [] for the last frame.'
    )
    return [Fault(video, cause, fix)]


def map_to_upright(tracks: Tracks, video: Path, timeline: Timeline) -> NDArray | None:
    """The 3 x 3 map from the file's pixels to the upright frame's, or None if they are the same.

    AlphaPose reports pixels as they are stored, whatever their shape. Whether it obeys a rotation
    tag depends on its OpenCV, so the poses are turned if that stands them up.
    """
    info, turns = video_info(timeline), timeline.quarter_turns
    stored = np.array([timeline.width / timeline.pixel_aspect, timeline.height])
    turn = np.eye(3)
    for count in range(turns):
        turn = np.array([[0, 1, 0], [-1, 0, stored[count % 2]], [0, 0, 1]]) @ turn
    necks = tracks.keypoints[:, _FACE, :2].mean(1) - tracks.keypoints[:, SHOULDERS, :2].mean(1)
    up = np.nansum(necks, axis=0)
    if (turn[:2, :2] @ up)[1] >= up[1]:
        turn = np.eye(3)
    widen = np.eye(3)
    widen[turns % 2, turns % 2] = timeline.pixel_aspect
    # Poses that widening would push out of the frame were found on a copy with square pixels.
    for matrix in (widen @ turn, turn):
        points = tracks.keypoints[:, _FACE + SHOULDERS, :2] @ matrix[:2, :2].T + matrix[:2, 2]
        outside = (np.fmin.reduce(points, axis=1) > (info.width, info.height)).any(axis=1)
        if outside.sum() <= _MOST_OUTSIDE * len(outside):
            return None if np.allclose(matrix, np.eye(3)) else matrix
    cause = f"{outside.mean():.0%} of its poses lie outside its {info.width}×{info.height} frame"
    raise refuse(video, cause, "Give the video at the size in which the poses were found.")
