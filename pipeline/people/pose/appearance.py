"""What a person looks like: the colours of their hair, chest, torso and arms."""

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import EARS, ELBOWS, HIPS, SHOULDERS
from pipeline.people.pose.picture import Picture

REGIONS = ("hair", "chest", "torso", "arms")
_LIGHT_BINS, _HUE_BINS = 7, 5
BINS = _LIGHT_BINS + _HUE_BINS**2
FEATURES = len(REGIONS) * BINS

_ACROSS, _ALONG = (axis.reshape(-1, 1) for axis in np.mgrid[-1:1:12j, 0:1:12j])


# These say where colours are taken. Lengths are in face widths, and spans run down the body.

_HAIR_SPAN = (-0.7, -0.25)  # from the ears
_HAIR_HALF_WIDTH = 0.35
_CHEST_SPAN = (-0.1, 0.6)  # from the neck; arms seldom hide the collar
_CHEST_HALF_WIDTH = 0.25
_TORSO_SPAN = (0.1, 1.3)  # from the neck, ending above a table
_TORSO_HALF_WIDTH = 0.4  # of the shoulders' width, or of the face's in profile
_ARM_WIDTH = 0.3
_PIXELS_PER_FACE = 16  # the frame is shrunk to about this, which averages out noise
_MIN_SHARE_IN_FRAME = 0.3  # of a region's points; fewer give no histogram
# Lab chroma c becomes 0.5 + gain * c / (|c| + knee). Most clothes are nearly grey, so the bins
# are narrowest there.
_CHROMA_GAIN = 0.62
_CHROMA_KNEE = 14


def colour_histograms(picture: Picture, joints: NDArray, face_width: float) -> NDArray[np.float32]:
    """Per region, the square root of a colour histogram: length 1, or NaN if it is not in view.

    Euclidean distance is then Hellinger's. A mirrored frame gives the same. `joints` is
    (joint, x y), with ears, shoulders and hips; elbows may be NaN.
    """
    points = _sample_points(joints, face_width)
    inside = picture.contains(points)
    image, factor = picture.shrunk(face_width / _PIXELS_PER_FACE)
    x, y = np.moveaxis(np.where(inside[..., None], points, 0) // factor, -1, 0).astype(int)
    colours = image[y.clip(0, image.shape[0] - 1), x.clip(0, image.shape[1] - 1)]
    lab = cv2.cvtColor(colours, cv2.COLOR_RGB2LAB).astype(np.float32)
    light = _soft_bins(lab[..., 0] / 255, _LIGHT_BINS) * inside[..., None]
    chroma = lab[..., 1:] - 128
    squeezed = 0.5 + _CHROMA_GAIN * chroma / (np.abs(chroma) + _CHROMA_KNEE)
    hue = _soft_bins(squeezed, _HUE_BINS)
    hues = np.einsum("rp,rpa,rpb->rab", inside, hue[:, :, 0], hue[:, :, 1])
    counts = np.hstack([light.sum(1), hues.reshape(len(REGIONS), -1)])
    roots = np.sqrt(counts / counts.sum(1, keepdims=True).clip(1))
    roots[inside.mean(1) < _MIN_SHARE_IN_FRAME] = np.nan
    return (np.round(roots * 256) / 256).astype(np.float32).ravel()  # coarse values compress


def colour_difference(one: NDArray, other: NDArray, *regions: str) -> float:
    """The mean over these regions, or all, that both show: from 0 to 1.41 (no colour shared)."""
    distances = np.linalg.norm((one - other).reshape(len(REGIONS), BINS), axis=1)
    distances = distances[[REGIONS.index(region) for region in regions or REGIONS]]
    return float(np.nansum(distances) / max(1, np.isfinite(distances).sum()))


def _sample_points(joints: NDArray, size: float) -> NDArray:
    """(region, point, x y)"""
    shoulders, elbows = joints[SHOULDERS], joints[ELBOWS]
    neck, ears = shoulders.mean(0), joints[EARS].mean(0)
    down = joints[HIPS].mean(0) - neck
    down /= max(1e-6, float(np.linalg.norm(down)))
    side = np.array([down[1], -down[0]])
    shoulder_width = abs((shoulders[0] - shoulders[1]) @ side)
    torso = _TORSO_HALF_WIDTH * max(size, shoulder_width)

    def patch(origin: NDArray, span: tuple[float, float], half_width: float) -> NDArray:
        start, end = span
        return origin + (start + _ALONG * (end - start)) * size * down + _ACROSS * half_width * side

    # Half of the grid lies on each upper arm, from just below the shoulder to the elbow.
    arm = (_ACROSS[:, 0] > 0).astype(int)
    arms = shoulders[arm] + (0.15 + 0.85 * _ALONG) * (elbows - shoulders)[arm]
    off_the_bone = (np.abs(_ACROSS) - 0.55) * _ARM_WIDTH * size * side * np.sign(_ACROSS)
    return np.stack(
        [
            patch(ears, _HAIR_SPAN, _HAIR_HALF_WIDTH * size),
            patch(neck, _CHEST_SPAN, _CHEST_HALF_WIDTH * size),
            patch(neck, _TORSO_SPAN, torso),
            arms + off_the_bone,
        ]
    )


def _soft_bins(values: NDArray, bins: int) -> NDArray:
    """Each value in 0..1 shared between its two nearest bins, so that noise flips nothing."""
    return (1 - np.abs(values.clip(0, 1)[..., None] * (bins - 1) - np.arange(bins))).clip(0)
