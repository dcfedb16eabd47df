"""Where each detected body is, and how large. Distances between people are given in these sizes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import GAZE, JOINT, UPPER_BODY, indices
from pipeline.people.pose.tracks import Tracks

Rows = NDArray[np.intp]  # rows of a game's `Tracks`, in order of step

_UPPER_BODY = indices(*UPPER_BODY)
_HEAD = indices(*GAZE, "left_ear", "right_ear")
_MIN_CONFIDENCE = 0.25  # of a joint that is measured, or half the pose's best if that is less


@dataclass(frozen=True)
class _Proportions:
    """In shoulder widths. They give the size of someone who turns sideways or is partly hidden."""

    neck: float = 0.65  # from the middle of the head to that of the shoulders
    trunk: float = 1.5
    head_width: float = 0.55  # the furthest that two joints of a head are apart
    box_width: float = 1.5


_PROPORTIONS = _Proportions()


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

    def pair(part: str) -> tuple[NDArray, NDArray]:
        left, right = (points[:, JOINT[f"{side}_{part}"]] for side in ("left", "right"))
        return (left + right) / 2, length(left - right)

    (chest, shoulders), (hips, _) = pair("shoulder"), pair("hip")
    face = points[:, _HEAD]
    head = mean_of_known(face, axis=1)
    # In profile the ears lie on each other, but then the nose is as far from them.
    head_width = length(np.fmax.reduce(face, axis=1) - np.fmin.reduce(face, axis=1))
    head_width[np.isnan(pair("ear")[1])] = np.nan  # the other joints span too little of it
    size = np.fmax.reduce(
        [
            shoulders,
            length(head - chest) / _PROPORTIONS.neck,
            length(hips - chest) / _PROPORTIONS.trunk,
        ]
    )
    # Shoulders at the frame's edge come out too narrow, but one stray joint widens a head.
    size = np.fmax(size, np.fmin(head_width / _PROPORTIONS.head_width, 1.5 * size))
    box = np.nan_to_num(tracks.box)
    for guess in (box[:, 2] / _PROPORTIONS.box_width, 1.0):
        size = np.where(size >= 1, size, guess)
    centre = chest
    for guess in (
        head + size[:, None] * (0, _PROPORTIONS.neck),
        box[:, :2] + box[:, 2:] * (0.5, 0.25),
    ):
        centre = np.where(np.isnan(centre), guess, centre)
    shot = np.searchsorted(tracks.cuts, tracks.step, "right")
    trust = confidence[:, _UPPER_BODY].mean(axis=1, dtype=float)
    return Bodies(tracks, centre.astype(float), size.astype(float), trust, shot, shot)


def length(vectors: NDArray) -> NDArray:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def upper_median(values: NDArray) -> NDArray:
    """The upper median along the first axis; several times cheaper than `np.median`."""
    return np.sort(values, axis=0)[len(values) // 2]


def mean_of_known(values: NDArray, axis: int = 0) -> NDArray:
    """`np.nanmean`, without its warning where nothing is known."""
    known = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.where(known, values, 0).sum(axis) / known.sum(axis)


def appearance_distance(one: NDArray, other: NDArray) -> NDArray:
    """From 0 for equal appearance to 1 for no colour in common; NaN if nothing is seen of both."""
    apart = (one - other) ** 2
    both = np.isfinite(apart)
    with np.errstate(invalid="ignore"):
        return np.sqrt(apart.sum(-1, where=both) / (one**2 + other**2).sum(-1, where=both))
