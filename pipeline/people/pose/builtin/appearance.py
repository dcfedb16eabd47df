"""What a person looks like: the colours of their hair, chest, torso and arms."""

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import indices
from pipeline.people.pose.builtin.landmarks import Pose
from pipeline.people.pose.builtin.picture import Picture

REGIONS = ("hair", "chest", "torso", "arms")
_LIGHT_BINS, _HUE_BINS = 7, 5
BINS = _LIGHT_BINS + _HUE_BINS**2
FEATURES = len(REGIONS) * BINS

_SHOULDERS = indices("left_shoulder", "right_shoulder")
_ELBOWS = indices("left_elbow", "right_elbow")
_HIPS = indices("left_hip", "right_hip")
_EARS = indices("left_ear", "right_ear")
_ACROSS, _ALONG = (axis.reshape(-1, 1) for axis in np.mgrid[-1:1:12j, 0:1:12j])


def describe(picture: Picture, pose: Pose) -> NDArray[np.float32]:
    """Per region, the square root of a colour histogram: length 1, or NaN if out of frame.

    Euclidean distance is then Hellinger's. A mirrored frame gives the same.
    """
    points = _sample_points(pose)
    inside = picture.holds(points)
    image, factor = picture.shrunk(pose.head.size / 16)
    x, y = np.moveaxis(points // factor, -1, 0).astype(int)
    colours = image[y.clip(0, image.shape[0] - 1), x.clip(0, image.shape[1] - 1)]
    lab = cv2.cvtColor(colours, cv2.COLOR_RGB2LAB).astype(np.float32)
    light = _soft_bins(lab[..., 0] / 255, _LIGHT_BINS) * inside[..., None]
    # Most clothes are nearly grey, so the bins are narrowest there.
    chroma = lab[..., 1:] - 128
    hue = _soft_bins(0.5 + 0.62 * chroma / (np.abs(chroma) + 14), _HUE_BINS)
    hues = np.einsum("rp,rpa,rpb->rab", inside, hue[:, :, 0], hue[:, :, 1])
    counts = np.hstack([light.sum(1), hues.reshape(len(REGIONS), -1)])
    roots = np.sqrt(counts / counts.sum(1, keepdims=True).clip(1))
    roots[inside.mean(1) < 0.3] = np.nan
    return (np.round(roots * 256) / 256).astype(np.float32).ravel()  # coarse values compress


def difference(one: NDArray, other: NDArray, *regions: str) -> float:
    """The mean over these regions, or all, that both show: from 0 to 1.41 (no colour shared)."""
    distances = np.linalg.norm((one - other).reshape(len(REGIONS), BINS), axis=1)
    distances = distances[[REGIONS.index(region) for region in regions or REGIONS]]
    return float(np.nansum(distances) / max(1, np.isfinite(distances).sum()))


def _sample_points(pose: Pose) -> NDArray:
    """(region, point, x y)"""
    joints, size = pose.keypoints[:, :2], pose.head.size
    shoulders, elbows = joints[_SHOULDERS], joints[_ELBOWS]
    neck, ears = shoulders.mean(0), joints[_EARS].mean(0)
    down = joints[_HIPS].mean(0) - neck
    down /= max(1e-6, float(np.linalg.norm(down)))
    side = np.array([down[1], -down[0]])
    half_width = max(0.4 * size, 0.4 * abs((shoulders[0] - shoulders[1]) @ side))

    def patch(origin: NDArray, start: float, end: float, reach: float) -> NDArray:
        return origin + (start + _ALONG * (end - start)) * size * down + _ACROSS * reach * side

    arm = (_ACROSS[:, 0] > 0).astype(int)
    arms = shoulders[arm] + (0.15 + 0.85 * _ALONG) * (elbows - shoulders)[arm]
    return np.stack(
        [
            patch(ears, -0.7, -0.25, 0.35 * size),
            patch(neck, -0.1, 0.6, 0.25 * size),
            patch(neck, 0.1, 1.3, half_width),
            arms + (np.abs(_ACROSS) - 0.55) * 0.3 * size * side * np.sign(_ACROSS),
        ]
    )


def _soft_bins(values: NDArray, bins: int) -> NDArray:
    """Each value in 0..1 shared between its two nearest bins, so that noise flips nothing."""
    return (1 - np.abs(values.clip(0, 1)[..., None] * (bins - 1) - np.arange(bins))).clip(0)
