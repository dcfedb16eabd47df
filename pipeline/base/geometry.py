"""Measures of joints. `points` are (..., joint, x y), and NaN where missing."""

import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import JOINT

MIN_CONFIDENCE = 0.1  # a joint below this counts as missing
# How far the nose is ahead of a pair of joints, in units of that pair's distance apart.
_NOSE_AHEAD = {"ear": 0.67, "eye": 0.43}
_SHOULDERS_PER_SPAN = {"ear": 2.5, "eye": 5.4}


def joint(points: NDArray, name: str) -> NDArray:
    return points[..., JOINT[name], :]


def middle(points: NDArray, part: str) -> NDArray:
    return (joint(points, f"left_{part}") + joint(points, f"right_{part}")) / 2


def width(points: NDArray, part: str) -> NDArray:
    return length(joint(points, f"left_{part}") - joint(points, f"right_{part}"))


def length(vectors: NDArray) -> NDArray:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def unit(vectors: NDArray) -> NDArray:
    return vectors / if_positive(length(vectors))[..., None]


def if_positive(values: NDArray) -> NDArray:
    return np.where(values > 0, values, np.nan)


def first_known(best: NDArray, other: NDArray) -> NDArray:
    return np.where(np.isnan(best), other, best)


def known_mean(values: NDArray, axis: int = 1) -> NDArray:
    """The mean of the finite values. It is NaN, with no warning, where there is none."""
    known = np.isfinite(values)
    return np.where(known, values, 0).sum(axis) / if_positive(known.sum(axis))


def head_angles(points: NDArray) -> NDArray:
    """Each (...): the turn to the right, the tilt, and a shoulder width in pixels.

    They come from the face alone, since shoulders seen from the side have no width. The ears tell
    more than the eyes, which are nearer to the nose.
    """
    estimates = []
    for part, ahead in _NOSE_AHEAD.items():
        offset = (joint(points, "nose") - middle(points, part)) / ahead
        span = if_positive(width(points, part))
        across = np.hypot(offset[..., 0], span)
        turn, tilt = np.arctan2(offset[..., 0], span), offset[..., 1] / across
        # The nose is always well below the eyes, so they do not give the tilt.
        estimates.append([turn, tilt * (part == "ear"), across * _SHOULDERS_PER_SPAN[part]])
    return first_known(*np.array(estimates))
