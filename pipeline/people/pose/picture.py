"""A frame, and square crops of it at a network's size."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.base.video.frames import Image

LONGEST_SIDE = 1920  # of a frame as decoded; the networks see 256 pixels a person


class Crop(NamedTuple):
    x: float  # the centre, in pixels
    y: float
    side: float
    angle: float = 0.0  # radians that its top leans to the right

    def to_frame(self, pixels: int) -> NDArray[np.float64]:
        """The 2 x 3 map from this crop, at `pixels` a side, to the frame."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        turn = np.array([[cos, -sin], [sin, cos]]) * self.side / pixels
        return np.column_stack([turn, (self.x, self.y) - turn.sum(1) * pixels / 2])


class Picture:
    def __init__(self, image: Image) -> None:
        self.image = image
        self.height, self.width = image.shape[:2]
        self._halvings: list[NDArray] = [image]

    def shrunk(self, most: float) -> tuple[Image, int]:
        """The frame shrunk by a power of two up to `most`, so that sampling it does not alias."""
        level = int(math.log2(max(1, min(most, self.height, self.width))))
        while len(self._halvings) <= level:
            larger = self._halvings[-1]
            rows, columns = larger.shape[0] // 2, larger.shape[1] // 2
            even = larger[: rows * 2, : columns * 2]
            self._halvings.append(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
        return self._halvings[level], 2**level

    def cut_out(self, crop: Crop, pixels: int) -> NDArray:
        source, factor = self.shrunk(1.2 * crop.side / pixels)
        to_source = crop.to_frame(pixels) / factor
        to_source[:, 2] += to_source[:, :2].sum(1) / 2 - 0.5  # OpenCV counts from pixel centres
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(source, to_source, (pixels, pixels), flags=flags)

    def contains(self, points: NDArray) -> NDArray[np.bool_]:
        x, y = points[..., 0], points[..., 1]
        return (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
