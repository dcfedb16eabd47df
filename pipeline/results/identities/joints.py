"""Which joints are worth drawing."""

import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import JOINT, indices

_LEAST_CONFIDENCE = 0.2
# Pose networks invent the lower body of someone behind a table. On real footage such hips have a
# confidence of 1, knees of up to 0.83, and ankles of up to 0.42.
_SEEN_LEG_CONFIDENCE = 0.5  # of both the knee and the ankle
_SEEN_KNEE_CONFIDENCE = 0.85  # of a knee alone, for a leg that leaves the frame


def drawn_joints(keypoints: NDArray[np.float32]) -> NDArray[np.bool_]:
    """From (..., joint, x y confidence) to (..., joint). Hips are drawn only with a leg."""
    known = np.isfinite(keypoints).all(axis=-1)
    confidence = np.where(known, keypoints[..., 2], 0)
    # Someone who is doubtful all over still shows, by their best joints.
    best = confidence.max(axis=-1, keepdims=True)
    drawn = known & (confidence >= np.minimum(_LEAST_CONFIDENCE, best))
    fallback = drawn.copy()
    for side in ("left", "right"):
        knee, ankle = JOINT[f"{side}_knee"], JOINT[f"{side}_ankle"]
        is_whole = confidence[..., [knee, ankle]].min(axis=-1) >= _SEEN_LEG_CONFIDENCE
        drawn[..., knee] = is_whole | (confidence[..., knee] >= _SEEN_KNEE_CONFIDENCE)
        drawn[..., ankle] = is_whole
    has_leg = drawn[..., indices("left_knee", "right_knee")].any(axis=-1, keepdims=True)
    drawn[..., indices("left_hip", "right_hip")] &= has_leg
    return np.where(drawn.any(axis=-1, keepdims=True), drawn, fallback)
