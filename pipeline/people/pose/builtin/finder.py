"""Turning detections into poses of people who are not yet followed."""

import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.people.pose.builtin import model_files, slow_detector
from pipeline.people.pose.builtin.faces import Faces
from pipeline.people.pose.builtin.landmarks import Landmarks, Pose, is_same_head
from pipeline.people.pose.builtin.model_files import FACES, LANDMARKS
from pipeline.people.pose.geometry import Head
from pipeline.people.pose.picture import Crop, Picture

_GOOD_QUALITY = 0.7  # of a pose, at which no other crop is tried
# A pose belongs to a face if its head is this near, in face widths, and about as large.
_ON_FACE = 0.7
_HEAD_TO_FACE_RATIO = (0.45, 2)
# Crops to try for a face: their side, and how far their centre is below it, in face widths.
_FACE_CROPS = ((11, 3.3), (14, 4.3), (8, 2.4))
# A box may hold half a body or all of it, so crops try these hip depths, in box heights.
_HIP_DEPTHS = (1.1, 0.8, 0.55)
_CROP_PER_HIP_DEPTH = 2.6  # the side of a crop that holds the head, with a margin
_STANDING_ASPECT = 2  # a box's height over its width, above which it is a whole body
_BOX_MARGIN = 0.03  # box heights that are kept round a box when the rest is greyed out
# A head tops a box if it is within either of these of its top, and of a size that fits.
_HEAD_DEPTH_IN_FACES = 1.5
_HEAD_DEPTH_IN_BOX = 0.35
_FACES_PER_BOX_HEIGHT = (1.5, 20)


class Finder:
    def __init__(self, models: Path, threads: int) -> None:
        self.landmarks = Landmarks(models / LANDMARKS, threads)
        self.faces = Faces(models / FACES, threads)
        self.without_slow_detector = False
        self._models = models

    def from_face(
        self, picture: Picture, face: Head, others: Sequence[Head], thorough: bool
    ) -> Pose | None:
        def fits(pose: Pose) -> bool:
            low, high = _HEAD_TO_FACE_RATIO
            near = pose.head.distance(face) < _ON_FACE
            return near and low < pose.head.size / face.size < high

        crops = [
            Crop(face.x, face.y + drop * face.size, side * face.size)
            for side, drop in _FACE_CROPS[: None if thorough else 1]
        ]
        return _best(self._confirmed_pose(picture, crop, others, fits, face) for crop in crops)

    def from_boxes(self, picture: Picture, known: Sequence[Pose], min_face: float) -> list[Pose]:
        """The people whom the slow detector adds to `known`, with faces `min_face` or more wide."""
        weights = model_files.detr_file(self._models)
        if weights is None:
            self.without_slow_detector = True
            return []
        boxes = [Box(*box) for box in slow_detector.find_people(picture.image, weights).tolist()]
        for pose in known:
            if own := [box for box in boxes if box.is_topped_by(pose.head)]:
                boxes.remove(min(own, key=lambda box: box.misfit(pose.head)))
        found: list[Pose] = []
        for box in boxes:
            others = [pose.head for pose in (*known, *found)]
            if box.height > 2 * min_face and (new := self._from_box(picture, box, others)):
                found.append(new)
        return found

    def _from_box(self, picture: Picture, box: "Box", others: Sequence[Head]) -> Pose | None:
        def fits(pose: Pose) -> bool:
            return box.is_topped_by(pose.head)

        crops = [
            Crop(
                (box.left + box.right) / 2,
                box.top + depth * box.height,
                _CROP_PER_HIP_DEPTH * depth * box.height,
            )
            for depth in _HIP_DEPTHS
        ]
        if box.height > _STANDING_ASPECT * (box.right - box.left):
            crops.reverse()
        views = picture, box.greyed_around(picture)
        return _best(
            self._confirmed_pose(view, crop, others, fits) for view in views for crop in crops
        )

    def _confirmed_pose(
        self,
        picture: Picture,
        crop: Crop,
        others: Sequence[Head],
        fits: Callable[[Pose], bool],
        own: Head | None = None,
    ) -> Pose | None:
        """A guessed crop gives a rough pose; a real person is found again in the crop it gives."""
        poses = []
        for _ in range(2):
            pose = self.landmarks(picture, crop, others, own)
            if any(is_same_head(pose.head, other) for other in others) or not fits(pose):
                break
            poses.append(pose)
            crop, own = pose.next_crop, pose.head
        if len(poses) < 2 or not poses[-1].is_person:
            return None
        return _best(pose for pose in poses[::-1] if pose.is_person and not pose.is_faint)


def _best(attempts: Iterable[Pose | None]) -> Pose | None:
    poses = []
    for pose in filter(None, attempts):
        poses.append(pose)
        if pose.quality > _GOOD_QUALITY:
            break
    return max(poses, key=lambda pose: pose.quality, default=None)


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def greyed_around(self, picture: Picture) -> Picture:
        margin = _BOX_MARGIN * self.height * np.array([-1, -1, 1, 1])
        left, top, right, bottom = (margin + self).clip(0).astype(int)
        image = np.full_like(picture.image, 128)
        image[top:bottom, left:right] = picture.image[top:bottom, left:right]
        return Picture(image)

    def is_topped_by(self, head: Head) -> bool:
        deepest = max(_HEAD_DEPTH_IN_FACES * head.size, _HEAD_DEPTH_IN_BOX * self.height)
        fewest, most = _FACES_PER_BOX_HEIGHT
        return (
            self.left < head.x < self.right
            and 0 < head.y - self.top < deepest
            and self.height / most < head.size < self.height / fewest
        )

    def misfit(self, head: Head) -> float:
        """Pixels from where this box's head should be. People lean, so sideways counts half."""
        return math.hypot(
            (head.x - (self.left + self.right) / 2) / 2, head.y - head.size - self.top
        )
