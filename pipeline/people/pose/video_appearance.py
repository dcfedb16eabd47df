"""Appearance and cuts for poses that came without pixels, from the video they were found in."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import ELBOWS, HEAD, HIPS, JOINT, SHOULDERS
from pipeline.base.video.frames import probe, sample_frames
from pipeline.people.pose.appearance import FEATURES, colour_histograms
from pipeline.people.pose.frame_changes import FrameChanges
from pipeline.people.pose.geometry import head_of
from pipeline.people.pose.picture import LONGEST_SIDE, Picture
from pipeline.people.pose.tracks import Tracks

# Of an elbow or a hip. AlphaPose puts one that a table hides anywhere, at a lower confidence.
_MIN_CONFIDENCE = 0.3
_FACE_PER_SHOULDERS = 0.45  # the ratio of their widths, for a face with joints missing


def with_appearance(
    tracks: Tracks, video: Path, threads: int, report: Callable[[float], None]
) -> Tracks:
    """The same rows, with the colours that the built-in back end would take at their joints."""
    info = probe(video)
    cv2.setNumThreads(1)
    appearance = np.full((len(tracks.step), FEATURES), np.nan, np.float32)
    changes, cuts, row = FrameChanges(), [], 0
    with closing(sample_frames(video, tracks.fps, LONGEST_SIDE, threads)) as frames:
        for _, (step, image) in zip(range(tracks.steps), frames, strict=False):
            picture = Picture(image)
            if changes.advance(picture):
                cuts.append(step)
            scale = np.array([picture.width / info.width, picture.height / info.height, 1])
            while row < len(tracks.step) and tracks.step[row] == step:
                appearance[row] = _colours(picture, tracks.keypoints[row] * scale)
                row += 1
            report((step + 1) / tracks.steps)
    return replace(tracks, appearance=appearance, size=(info.width, info.height), cuts=tuple(cuts))


def _colours(picture: Picture, keypoints: NDArray) -> NDArray | float:
    """NaN for a pose without a face or a shoulder. Other missing joints are done without."""
    joints, known = keypoints[:, :2].copy(), np.isfinite(keypoints).all(axis=1)
    for part in (SHOULDERS, HEAD):
        if not known[part].any():
            return np.nan
        middle = joints[part][known[part]].mean(axis=0)
        joints[part] = np.where(known[part, None], joints[part], middle)
    face_width = head_of(joints).size
    if not known[HEAD].all():
        shoulders = np.linalg.norm(joints[JOINT["left_shoulder"]] - joints[JOINT["right_shoulder"]])
        face_width = max(face_width, _FACE_PER_SHOULDERS * float(shoulders))
    trusted = keypoints[:, 2] >= _MIN_CONFIDENCE
    joints[ELBOWS] = np.where(trusted[ELBOWS, None], joints[ELBOWS], np.nan)
    if not trusted[HIPS].all():
        joints[HIPS] = joints[SHOULDERS] + (0, face_width)  # only the direction is used: upright
    return colour_histograms(picture, joints, face_width)
