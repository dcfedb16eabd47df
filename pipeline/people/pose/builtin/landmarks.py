"""One person's pose in a crop, from BlazePose's landmark model."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import ELBOWS, JOINTS, SHOULDERS, UPPER_BODY, indices
from pipeline.people.pose.builtin.litert import Network, sigmoid
from pipeline.people.pose.frame_changes import Area
from pipeline.people.pose.geometry import Head, head_of
from pipeline.people.pose.picture import Crop, Picture

_LEFT_RIGHT = {
    "eye": (2, 5),
    "ear": (7, 8),
    "shoulder": (11, 12),
    "elbow": (13, 14),
    "wrist": (15, 16),
    "hip": (23, 24),
    "knee": (25, 26),
    "ankle": (27, 28),
}
_LANDMARK = {"nose": 0} | {
    f"{side}_{part}": landmark
    for part, pair in _LEFT_RIGHT.items()
    for side, landmark in zip(("left", "right"), pair, strict=True)
}
_COCO = [_LANDMARK[name] for name in JOINTS]
_BODY_CENTRE, _BODY_TOP = 33, 34
# Landmarks, presence and heat maps. The segmentation mask, left out, is over half of the work.
_OUTPUTS = (0, 1, 3)
_CROP_MARGIN = 1.25  # round the body, as the model was trained
_GREY = (128, 128, 128)

_UPPER_BODY = indices(*UPPER_BODY)
_HEAD_AND_SHOULDERS = 5  # joints of the upper body
_TRUNK = SHOULDERS + ELBOWS


# Qualities, presences and peaks run from 0 to 1. Distances are in face widths.

_FAINT_QUALITY = 0.47  # the model gives a chair about this much
_LIKELY_QUALITY = 0.55  # from here on, `_MIN_PRESENCE_IF_LIKELY` is enough
_CLEAR_QUALITY = 0.64  # from here on, no detector need agree
_MIN_PRESENCE = 0.5
_MIN_PRESENCE_IF_LIKELY = 0.05  # presence is low on people behind a table
_SAME_HEAD = 0.6  # two heads cannot be closer
_SAME_TRUNK = 0.7  # on average over shoulders and elbows
_GREYED_RADIUS = 0.7  # covers a neighbour's face, and little of one's own shoulder
_WIDEST_CLOSE_CROP = 14  # where the hips are below the frame
_CLEAR_PEAK = 0.5  # of a heat map; below it, the joint stays where it was regressed
_PEAK_REACH = 3  # heat map cells round the regressed joint


def is_same_head(one: Head, other: Head) -> bool:
    return one.distance(other) < _SAME_HEAD


@dataclass(frozen=True, eq=False)
class Pose:
    keypoints: NDArray[np.float32]  # (joint, x y confidence), guesses outside the frame included
    presence: float  # that the crop shows a person
    quality: float  # 0..1: how clearly the heat maps show the upper body's joints
    head: Head
    next_crop: Crop

    @property
    def is_person(self) -> bool:
        """Presence alone is high on bare walls, and low on people behind a table."""
        likely = self.quality > _LIKELY_QUALITY
        return self.presence > (_MIN_PRESENCE_IF_LIKELY if likely else _MIN_PRESENCE)

    @property
    def is_faint(self) -> bool:
        """No better than what the model makes of a chair."""
        return self.quality < _FAINT_QUALITY

    @property
    def is_clear(self) -> bool:
        """Good enough to accept where no detector saw a person."""
        return self.presence > _MIN_PRESENCE and self.quality > _CLEAR_QUALITY

    @property
    def area(self) -> Area:
        points, margin = self.keypoints[:, :2], self.head.size
        return points.min(0) - margin, points.max(0) + margin

    def is_same_body(self, other: "Pose") -> bool:
        """The model can put a head that it sees on the body of whoever sits in front."""
        if is_same_head(self.head, other.head):
            return True
        mine, theirs = (pose.keypoints[_TRUNK, :2].reshape(-1, 2, 2) for pose in (self, other))
        apart = min(np.linalg.norm(mine - way, axis=-1).mean() for way in (theirs, theirs[:, ::-1]))
        return bool(apart < _SAME_TRUNK * (self.head.size + other.head.size) / 2)


class Landmarks:
    def __init__(self, model: Path, threads: int) -> None:
        self._network = Network(model, _OUTPUTS, threads)

    def __call__(
        self, picture: Picture, crop: Crop, others: Iterable[Head] = (), own: Head | None = None
    ) -> Pose:
        """The model follows the clearest face in a crop, so the `others` are greyed out."""
        side = self._network.side
        image, to_frame = picture.cut_out(crop, side), crop.to_frame(side)
        to_crop = cv2.invertAffineTransform(to_frame)
        for head in others:
            x, y = to_crop @ (head.x, head.y, 1)
            room = math.dist(head[:2], own[:2]) - 0.5 * own.size if own else math.inf
            radius = max(0, min(_GREYED_RADIUS * head.size, room)) * side / crop.side
            cv2.circle(image, (round(x), round(y)), round(radius), _GREY, cv2.FILLED)
        raw, presence, heat = self._network(image.astype(np.float32) / 255)
        raw = raw.reshape(-1, 5)
        refined, peaks = _refined(raw[_COCO, :2] / side, heat)
        raw[_COCO, :2] = refined * side
        points = raw[:, :2] @ to_frame[:, :2].T + to_frame[:, 2]
        keypoints = np.column_stack([points[_COCO], sigmoid(raw[_COCO, 3])]).astype(np.float32)
        head, next_crop = head_of(keypoints[:, :2]), body_crop(*points[[_BODY_CENTRE, _BODY_TOP]])
        shrink = _WIDEST_CLOSE_CROP * head.size / next_crop.side
        if next_crop.y > picture.height and shrink < 1:
            # Hips below the frame are guessed lower at each step, until the pose falls apart.
            x, y = head[:2] + shrink * np.subtract(next_crop[:2], head[:2])
            next_crop = Crop(x, y, shrink * next_crop.side)
        # In a close view the arms are beyond the frame, which says nothing against the pose.
        shown = picture.contains(keypoints[_UPPER_BODY, :2])
        quality = float(peaks[_UPPER_BODY] @ shown / max(shown.sum(), _HEAD_AND_SHOULDERS))
        return Pose(keypoints, float(presence[0]), quality, head, next_crop)


def body_crop(centre: NDArray, top: NDArray) -> Crop:
    """The crop that the model was trained on: upright, and centred on the hips."""
    right, down = top - centre
    side = max(8, 2 * _CROP_MARGIN * math.hypot(right, down))
    return Crop(float(centre[0]), float(centre[1]), side, math.atan2(right, -down))


def _refined(points: NDArray, heat: NDArray) -> tuple[NDArray, NDArray]:
    """Each point (0..1) moved to the centre of its heat map's mass nearby, where that is clear."""
    cells, reach = len(heat), _PEAK_REACH
    offsets = np.arange(-reach, reach + 1)
    x, y = (np.floor(points[:, axis, None] * cells).astype(int) + offsets for axis in (0, 1))
    inside = ((y >= 0) & (y < cells))[:, :, None] & ((x >= 0) & (x < cells))[:, None]
    rows, columns = y.clip(0, cells - 1)[:, :, None], x.clip(0, cells - 1)[:, None]
    mass = sigmoid(heat[rows, columns, np.array(_COCO)[:, None, None]]) * inside
    moments = np.column_stack([(mass.sum(1) * x).sum(1), (mass.sum(2) * y).sum(1)])
    centres = moments / mass.sum((1, 2)).clip(1e-6)[:, None] / cells
    peaks = mass.max((1, 2))
    return np.where(peaks[:, None] > _CLEAR_PEAK, centres, points), peaks
