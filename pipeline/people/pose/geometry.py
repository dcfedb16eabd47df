"""Boxes around keypoints, and the head among them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import EARS, SHOULDERS, indices

_NOSE_AND_EARS = indices("nose", "left_ear", "right_ear")
_FACE_WIDTHS_PER_NECK = 0.85  # the neck, from ears to shoulders, keeps its length in profile


class Head(NamedTuple):
    x: float
    y: float
    size: float  # about the width of the face, in pixels

    def distance(self, other: "Head") -> float:
        """In face widths."""
        return math.hypot(self.x - other.x, self.y - other.y) / ((self.size + other.size) / 2)


def head_of(joints: NDArray) -> Head:
    """`joints` is (joint, x y), with the nose, ears and shoulders present."""
    face = joints[_NOSE_AND_EARS]
    span = np.linalg.norm(face[:, None] - face, axis=-1).max()
    neck = np.linalg.norm(joints[EARS].mean(0) - joints[SHOULDERS].mean(0))
    x, y = face.mean(0)
    return Head(float(x), float(y), float(max(1, span, (span + neck * _FACE_WIDTHS_PER_NECK) / 2)))


def bounding_boxes(keypoints: NDArray) -> NDArray[np.float32]:
    """(..., joint, x y confidence) to (..., x y width height), around the joints present."""
    low = np.fmin.reduce(keypoints[..., :2], -2)
    high = np.fmax.reduce(keypoints[..., :2], -2)
    return np.concatenate([low, high - low], -1).astype(np.float32)
