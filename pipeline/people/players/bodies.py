"""Where each detected body is, and how large. Distances between people are given in these sizes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.base.geometry import first_known, known_mean, length, middle, width
from pipeline.base.skeleton import HEAD, UPPER_BODY, indices
from pipeline.people.pose.tracks import Tracks

Rows = NDArray[np.intp]  # rows of a game's `Tracks`, in order of step

_UPPER_BODY = indices(*UPPER_BODY)
_MIN_CONFIDENCE = 0.25  # of a joint that is measured, or half the pose's best if that is less


# These proportions, in shoulder widths, give the size of someone in profile or partly hidden.

_NECK_LENGTH = 0.65  # from the middle of the head to that of the shoulders
_TRUNK_LENGTH = 1.5
_HEAD_WIDTH = 0.55  # the furthest that two joints of a head are apart
_BOX_WIDTH = 1.5


@dataclass(frozen=True)
class Bodies:
    """Row for row with `tracks`."""

    tracks: Tracks
    centre: NDArray[np.float64]  # (row, x y) between the shoulders, in pixels
    size: NDArray[np.float64]  # (row,) about the width of the shoulders, in pixels
    confidence: NDArray[np.float64]  # (row,) of the upper body, with 0 for a missing joint
    shot: NDArray[np.intp]  # (row,) counts the cuts so far
    view: NDArray[np.intp]  # (row,) shots whose `centre` and `size` can be compared share a view

    @property
    def step(self) -> NDArray[np.int32]:
        return self.tracks.step

    def steps_in(self, seconds: float) -> int:
        return max(1, round(seconds * self.tracks.fps))

    def seconds(self, rows: Rows) -> float:
        return len(rows) / self.tracks.fps

    def time(self, row: int | np.intp) -> float:
        return float(self.step[row] / self.tracks.fps)

    def at(self, step: int) -> Rows:
        return np.arange(*np.searchsorted(self.step, np.array([step, step + 1], self.step.dtype)))

    def head_count(self, rows: Rows) -> NDArray[np.intp]:
        """How many people there are at the step of each of `rows`."""
        steps = self.step[rows]
        return np.searchsorted(self.step, steps, "right") - np.searchsorted(self.step, steps)

    def clashes(self, rows: Rows, others: Rows) -> NDArray[np.bool_]:
        """Which of `rows` fall at a step that one of `others` has too."""
        steps = self.step[rows]
        first, after = (np.searchsorted(self.step, steps, side) for side in ("left", "right"))
        return np.searchsorted(others, after) > np.searchsorted(others, first)


def measure(tracks: Tracks) -> Bodies:
    confidence = np.nan_to_num(tracks.keypoints[..., 2])
    floor = np.minimum(_MIN_CONFIDENCE, confidence.max(axis=1, keepdims=True) / 2)
    points = np.where((confidence >= floor)[..., None], tracks.keypoints[..., :2], np.nan)

    chest, hips = middle(points, "shoulder"), middle(points, "hip")
    face = points[:, HEAD]
    head = known_mean(face, axis=1)
    # In profile the ears lie on each other, but then the nose is as far from them.
    head_width = length(np.fmax.reduce(face, axis=1) - np.fmin.reduce(face, axis=1))
    head_width[np.isnan(width(points, "ear"))] = np.nan  # the other joints span too little of it
    size = np.fmax.reduce(
        [
            width(points, "shoulder"),
            length(head - chest) / _NECK_LENGTH,
            length(hips - chest) / _TRUNK_LENGTH,
        ]
    )
    # Shoulders at the frame's edge come out too narrow, but one stray joint widens a head.
    size = np.fmax(size, np.fmin(head_width / _HEAD_WIDTH, 1.5 * size))
    box = np.nan_to_num(tracks.box)
    for guess in (box[:, 2] / _BOX_WIDTH, 1.0):
        size = np.where(size >= 1, size, guess)
    centre = first_known(chest, head + size[:, None] * (0, _NECK_LENGTH))
    centre = first_known(centre, box[:, :2] + box[:, 2:] * (0.5, 0.25))
    shot = np.searchsorted(tracks.cuts, tracks.step, "right")
    trust = confidence[:, _UPPER_BODY].mean(axis=1, dtype=float)
    return Bodies(tracks, centre.astype(float), size.astype(float), trust, shot, shot)


def upper_median(values: NDArray) -> NDArray:
    """The upper median along the first axis; several times cheaper than `np.median`."""
    return np.sort(values, axis=0)[len(values) // 2]


def appearance_distance(one: NDArray, other: NDArray) -> NDArray:
    """From 0 for equal appearance to 1 for no colour in common; NaN if nothing is seen of both."""
    apart = (one - other) ** 2
    both = np.isfinite(apart)
    with np.errstate(invalid="ignore"):
        return np.sqrt(apart.sum(-1, where=both) / (one**2 + other**2).sum(-1, where=both))
