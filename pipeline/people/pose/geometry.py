"""Boxes around keypoints."""

import numpy as np
from numpy.typing import NDArray


def bounding_boxes(keypoints: NDArray) -> NDArray[np.float32]:
    """(..., joint, x y confidence) to (..., x y width height), around the joints present."""
    low = np.fmin.reduce(keypoints[..., :2], -2)
    high = np.fmax.reduce(keypoints[..., :2], -2)
    return np.concatenate([low, high - low], -1).astype(np.float32)
