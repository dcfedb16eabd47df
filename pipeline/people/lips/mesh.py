"""How far a mouth is open, from Google's face mesh (Apache-2.0)."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import HEAD, SHOULDERS
from pipeline.people.pose.builtin.litert import Network, sigmoid
from pipeline.people.pose.builtin.model_files import mesh_file
from pipeline.people.pose.picture import Crop, Picture

# Points of the mesh.
_UPPER_LIP, _LOWER_LIP = [82, 13, 312], [87, 14, 317]  # their inner edges
_MOUTH_CORNERS = 61, 291
_CHIN = [152, 175, 199, 200]
_FOREHEAD, _NOSE_BASE = 10, 2
_RIGHT_EYE, _LEFT_EYE = 33, 263  # their outer corners

_MARGIN = 1.5  # a crop's side, in faces, as the network was trained
_IS_A_FACE = 0.5
_PATCH_WIDTH, _PATCH_HEIGHT = 0.7, 0.45  # of the mouth's width, and of forehead to nose


@dataclass(frozen=True)
class Face:
    gap: float  # between the lips, as a share of the way from forehead to nose
    darkness: float  # of the mouth's pixels against the skin around them, from 0 to 1
    jaw: float  # from the nose to the chin, as the same share as `gap`
    crop: Crop  # where to look in the next frame


class FaceMesh:
    def __init__(self, folder: Path | None) -> None:
        self._network = Network(mesh_file(folder), None, threads=1)

    def __call__(self, picture: Picture, crop: Crop) -> Face | None:
        side = self._network.side
        image = picture.cut_out(crop, side).astype(np.float32) / 255
        points, presence = self._network(image)
        if sigmoid(presence).item() < _IS_A_FACE:
            return None
        points = points.reshape(-1, 3)
        down = points[_NOSE_BASE] - points[_FOREHEAD]
        down = down / (down @ down)
        gap = (points[_LOWER_LIP] - points[_UPPER_LIP]).mean(axis=0) @ down
        jaw = (points[_CHIN] - points[_NOSE_BASE]).mean(axis=0) @ down
        in_frame = np.column_stack([points[:, :2], np.ones(len(points))]) @ crop.to_frame(side).T
        low, high = in_frame.min(axis=0), in_frame.max(axis=0)
        across, below = in_frame[_LEFT_EYE] - in_frame[_RIGHT_EYE]
        x, y = (low + high) / 2
        following = Crop(x, y, _MARGIN * (high - low).max(), math.atan2(below, across))
        return Face(float(gap), _darkness(image, points[:, :2]), float(jaw), following)


def _darkness(image: NDArray[np.floating], points: NDArray[np.float32]) -> float:
    x, y = points[_UPPER_LIP + _LOWER_LIP].mean(axis=0).tolist()
    width = _PATCH_WIDTH * math.dist(*points[list(_MOUTH_CORNERS)])
    height = _PATCH_HEIGHT * math.dist(points[_FOREHEAD], points[_NOSE_BASE])
    patch = cv2.getRectSubPix(image, (max(3, int(width)), max(3, int(height))), (x, y)).mean(axis=2)
    skin = max(float(np.percentile(patch, 75)), 1e-3)
    return float((1 - patch / skin).clip(0).mean())


def face_crop(keypoints: NDArray[np.float32]) -> Crop | None:
    """A first guess from a pose (joint, x y confidence), which the mesh then corrects."""
    head = keypoints[HEAD, :2]
    if np.isnan(head[:3]).any():
        return None
    # Seen from the side a head's joints lie close together, and the neck says more.
    width = np.linalg.norm(np.nanmax(head, axis=0) - np.nanmin(head, axis=0))
    neck = np.linalg.norm(keypoints[SHOULDERS, :2].mean(axis=0) - head[0])
    side = float(np.fmax(2.0 * width, 1.4 * neck))
    x, y = head[:3].mean(axis=0)
    return Crop(float(x), float(y) + 0.06 * side, side) if side > 0 else None
