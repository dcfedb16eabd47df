"""Turning detections into poses of people who are not yet followed."""

import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.people.pose.builtin import slow_detector
from pipeline.people.pose.builtin.faces import Faces
from pipeline.people.pose.builtin.landmarks import SAME_HEAD, Head, Landmarks, Pose
from pipeline.people.pose.builtin.model_files import FACES, LANDMARKS
from pipeline.people.pose.builtin.picture import Crop, Picture

_GOOD_ENOUGH = 0.7  # the quality at which no other crop is tried
_ON_FACE = 0.7  # face widths
# Crops to try for a face: their side, and how far their centre is below it, in face widths.
_FACE_CROPS = ((11, 3.3), (14, 4.3), (8, 2.4))
# For a box, which may hold a whole body or half of one: the hips' depth in it, in box heights.
_HIP_DEPTHS = (1.1, 0.8, 0.55)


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
            return pose.head.distance(face) < _ON_FACE and 0.45 < pose.head.size / face.size < 2

        crops = [
            Crop(face.x, face.y + drop * face.size, side * face.size)
            for side, drop in (_FACE_CROPS if thorough else _FACE_CROPS[:1])
        ]
        return _best(self._settle(picture, crop, others, fits, face) for crop in crops)

    def from_boxes(self, picture: Picture, known: Sequence[Pose], least: float) -> list[Pose]:
        """The people whom the slow detector adds to `known`, with faces at least `least` wide."""
        weights = slow_detector.weights_file(self._models)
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
            if box.height > 2 * least and (new := self._from_box(picture, box, others)):
                found.append(new)
        return found

    def _from_box(self, picture: Picture, box: "Box", others: Sequence[Head]) -> Pose | None:
        def fits(pose: Pose) -> bool:
            return box.is_topped_by(pose.head)

        crops = [
            Crop((box.left + box.right) / 2, box.top + depth * box.height, 2.6 * depth * box.height)
            for depth in _HIP_DEPTHS
        ]
        if box.height > 2 * (box.right - box.left):  # standing
            crops.reverse()
        views = picture, box.alone_in(picture)
        return _best(self._settle(view, crop, others, fits) for view in views for crop in crops)

    def _settle(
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
            if any(pose.head.distance(other) < SAME_HEAD for other in others) or not fits(pose):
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
        if pose.quality > _GOOD_ENOUGH:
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

    def alone_in(self, picture: Picture) -> Picture:
        margin = 0.03 * self.height * np.array([-1, -1, 1, 1])
        left, top, right, bottom = (margin + self).clip(0).astype(int)
        image = np.full_like(picture.image, 128)
        image[top:bottom, left:right] = picture.image[top:bottom, left:right]
        return Picture(image)

    def is_topped_by(self, head: Head) -> bool:
        below_top = head.y - self.top
        return (
            self.left < head.x < self.right
            and 0 < below_top < max(1.5 * head.size, 0.35 * self.height)
            and self.height / 20 < head.size < self.height / 1.5
        )

    def misfit(self, head: Head) -> float:
        return math.hypot(
            (head.x - (self.left + self.right) / 2) / 2, head.y - head.size - self.top
        )
