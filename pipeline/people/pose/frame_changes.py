"""What changes in the picture from step to step: cuts, and movement in a part of it."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.people.pose.picture import Picture

Area = tuple[NDArray, NDArray]  # the top left and bottom right corners, in pixels


_CELLS = 64  # along the longer side; so coarse that noise averages out
_CHANGED_LEVELS = 16  # of 255, by which a cell changes when something passes through it
_BREATHING_LEVELS = 5  # of 255; a living person's area changes by this, a poster's does not
_MOVEMENT_SHARE = 0.004  # of the cells: about a hand
_CUT_SHARE = 0.4  # of the cells, at least, which change at a cut
# A moving camera changes many cells at every step, so a cut must also change this many times
# as many as the step before, or else `_SURE_CUT_SHARE` of them.
_CUT_SUDDENNESS = 2
_SURE_CUT_SHARE = 0.8


class FrameChanges:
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
        share = float((self._change > _CHANGED_LEVELS).mean())
        sudden = min(_SURE_CUT_SHARE, _CUT_SUDDENNESS * self._share)
        self._small, self._share = small, share
        return share > max(_CUT_SHARE, sudden)

    def moves_outside(self, areas: Iterable[Area]) -> bool:
        changed = self._change > _CHANGED_LEVELS
        for area in areas:
            changed[self._cells(area)] = False
        return bool(changed.mean() > _MOVEMENT_SHARE)

    def moves_inside(self, area: Area) -> bool:
        return bool((self._change[self._cells(area)] > _BREATHING_LEVELS).any())

    def _cells(self, area: Area) -> tuple[slice, slice]:
        left, top = (area[0] * self._scale).clip(0).astype(int)
        right, bottom = (area[1] * self._scale + 1).clip(0).astype(int)
        return slice(top, bottom), slice(left, right)
