"""Moving a pose along with the picture, which is far cheaper than taking it again."""

from dataclasses import replace

import cv2
import numpy as np

from pipeline.base.skeleton import HEAD, UPPER_BODY, indices
from pipeline.people.pose.builtin.landmarks import Pose
from pipeline.people.pose.geometry import head_of
from pipeline.people.pose.picture import Crop, Picture

_JOINTS = np.union1d(HEAD, indices(*UPPER_BODY))
_PIXELS, _FACES, _DROP = 256, 8, 2  # the patch's side, and its centre's depth below the head


# Beyond any of these the network takes the pose again. Moves are in face widths.

_MAX_TURN = 0.08  # of one joint of the head against the others: about 8 degrees
_MAX_MOVE = 1.0
# The mean change round a joint once it is followed, in grey levels of 255.
_MAX_HEAD_CHANGE = 16
_MAX_ARM_CHANGE = 25
_MIN_CONFIDENCE = 0.5  # a hidden joint has nothing in the picture to follow


class Carrier:
    """A pose and the picture that it was taken from. Errors cannot add up from step to step."""

    def __init__(self, pose: Pose, picture: Picture, time: float) -> None:
        self.time, self._pose = time, pose
        x, y, size = pose.head
        self._crop = Crop(x, y + _DROP * size, _FACES * size)
        self._patch = self._cut_out(picture)
        points = pose.keypoints[_JOINTS]
        in_patch = (points[:, :2] - self._crop[:2]) / self._crop.side + 0.5
        shown = picture.contains(points[:, :2]) & (np.abs(in_patch - 0.5) < 0.5).all(axis=1)
        shown &= np.isin(_JOINTS, HEAD) | (points[:, 2] > _MIN_CONFIDENCE)
        self._joints, self._points = _JOINTS[shown], (in_patch[shown] * _PIXELS).astype(np.float32)

    def carried_to(self, picture: Picture) -> Pose | None:
        """None if the person has moved too much, or the pose was too poor to keep."""
        on_head = np.isin(self._joints, HEAD)
        if self._pose.is_faint or on_head.sum() < len(HEAD):
            return None
        points, found, change = cv2.calcOpticalFlowPyrLK(
            self._patch, self._cut_out(picture), self._points, None, winSize=(15, 15), maxLevel=2
        )
        # OpenCV finds no flow on plain cloth, where there is no movement to be seen either.
        found = found.ravel().astype(bool)
        move = np.where(found[:, None], points - self._points, 0) * _FACES / _PIXELS
        turned = np.hypot(*(move[on_head] - move[on_head].mean(axis=0)).T).max() > _MAX_TURN
        most_change = np.where(on_head, _MAX_HEAD_CHANGE, _MAX_ARM_CHANGE)
        changed = np.where(found, change.ravel() > most_change, on_head)
        if turned or changed.any() or np.hypot(*move.T).max() > _MAX_MOVE:
            return None
        keypoints = self._pose.keypoints.copy()
        keypoints[self._joints, :2] += move * self._pose.head.size
        head, before, crop = head_of(keypoints[:, :2]), self._pose.head, self._pose.next_crop
        crop = crop._replace(x=crop.x + head.x - before.x, y=crop.y + head.y - before.y)
        return replace(self._pose, keypoints=keypoints, head=head, next_crop=crop)

    def _cut_out(self, picture: Picture) -> np.ndarray:
        return cv2.cvtColor(picture.cut_out(self._crop, _PIXELS), cv2.COLOR_RGB2GRAY)
