"""Measures of joints for the body cues. `points` are (..., joint, x y), and NaN where missing."""

import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import JOINT

MIN_CONFIDENCE = 0.1  # a joint below this counts as missing


def joint(points: NDArray, name: str) -> NDArray:
    return points[..., JOINT[name], :]


def middle(points: NDArray, part: str) -> NDArray:
    return (joint(points, f"left_{part}") + joint(points, f"right_{part}")) / 2


def width(points: NDArray, part: str) -> NDArray:
    return length(joint(points, f"left_{part}") - joint(points, f"right_{part}"))


def length(vectors: NDArray) -> NDArray:
    return np.linalg.norm(vectors, axis=-1)


def unit(vectors: NDArray) -> NDArray:
    return vectors / if_positive(length(vectors))[..., None]


def if_positive(values: NDArray) -> NDArray:
    return np.where(values > 0, values, np.nan)


def first_known(best: NDArray, other: NDArray) -> NDArray:
    return np.where(np.isnan(best), other, best)


def known_mean(values: NDArray, axis: int = 1) -> NDArray:
    """The mean of the known values. It is NaN, with no warning, where none is known."""
    return np.nansum(values, axis) / if_positive(np.isfinite(values).sum(axis))
