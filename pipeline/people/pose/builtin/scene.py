"""What changes in the picture from step to step: cuts, and movement where nobody is followed."""

from collections.abc import Iterable

import cv2
import numpy as np

from pipeline.people.pose.builtin.landmarks import Pose
from pipeline.people.pose.builtin.picture import Picture

_CELLS = 64  # along the longer side
_CHANGED = 16  # levels of 255
_BREATHING = 5
_CUT = 0.4  # of the cells
_SUDDEN = 2  # times the step before; a camera that keeps moving makes no cut
_STIRRING = 0.004  # of the cells


class Scene:
    def __init__(self) -> None:
        self._small: np.ndarray | None = None
        self._change = np.zeros((1, 1))
        self._scale = 1.0
        self._share = 0.0

    def advance(self, picture: Picture) -> bool:
        """Take the next step's picture, and say whether another shot begins with it."""
        self._scale = _CELLS / max(picture.width, picture.height)
        size = [max(1, round(side * self._scale)) for side in (picture.width, picture.height)]
        source, _ = picture.shrunk(0.5 / self._scale)
        small = cv2.resize(source, size, interpolation=cv2.INTER_AREA)
        self._change = cv2.absdiff(small, small if self._small is None else self._small).max(-1)
        share = float((self._change > _CHANGED).mean())
        is_cut = share > max(_CUT, min(0.8, _SUDDEN * self._share))
        self._small, self._share = small, share
        return is_cut

    def stirs_beside(self, poses: Iterable[Pose]) -> bool:
        changed = self._change > _CHANGED
        for pose in poses:
            changed[self._cells(pose)] = False
        return bool(changed.mean() > _STIRRING)

    def stirs_at(self, pose: Pose) -> bool:
        return bool((self._change[self._cells(pose)] > _BREATHING).any())

    def _cells(self, pose: Pose) -> tuple[slice, slice]:
        points, margin = pose.keypoints[:, :2], pose.head.size
        left, top = ((points.min(0) - margin) * self._scale).clip(0).astype(int)
        right, bottom = ((points.max(0) + margin) * self._scale + 1).clip(0).astype(int)
        return slice(top, bottom), slice(left, right)
