"""Faces, from BlazeFace on the whole frame and on overlapping tiles."""

import math
from pathlib import Path

import numpy as np

from pipeline.people.pose.builtin.litert import Network, sigmoid
from pipeline.people.pose.geometry import Head
from pipeline.people.pose.picture import Crop, Picture

_MIN_SCORE = 0.5  # from 0 to 1; the landmark model then rejects false faces
_SAME_FACE = 0.6  # face widths between two detections of one face
_TILE_STRIDE = 0.6  # of a tile's side, so that every face is whole in some tile
_MAX_TILES = 8  # bounds the work on a panorama


class Faces:
    def __init__(self, model: Path, threads: int) -> None:
        self._network = Network(model, None, threads)

    def __call__(self, picture: Picture) -> list[Head]:
        """The surest first."""
        found = [face for tile in _tiles(picture) for face in self._in_tile(picture, tile)]
        faces: list[Head] = []
        for _, face in sorted(found, reverse=True):
            if all(face.distance(surer) > _SAME_FACE for surer in faces):
                faces.append(face)
        return faces

    def _in_tile(self, picture: Picture, tile: Crop) -> list[tuple[float, Head]]:
        side = self._network.side
        boxes, logits = self._network(picture.cut_out(tile, side).astype(np.float32) / 127.5 - 1)
        scores, cells = sigmoid(logits[:, 0]), math.isqrt(len(boxes))
        to_frame, faces = tile.to_frame(side), []
        for anchor in np.flatnonzero((scores > _MIN_SCORE) & (boxes[:, 2] > 1)):
            row, column = divmod(anchor, cells)
            centre = (np.array([column, row]) + 0.5) * side / cells + boxes[anchor, :2]
            x, y = to_frame @ (*centre, 1)
            size = float(boxes[anchor, 2]) * tile.side / side
            faces.append((float(scores[anchor]), Head(float(x), float(y), size)))
        return faces


def _tiles(picture: Picture) -> list[Crop]:
    width, height = picture.width, picture.height
    longer, side = max(width, height), min(width, height)
    count = min(_MAX_TILES, math.ceil((longer - side) / (_TILE_STRIDE * side)) + 1)
    tiles = [Crop(width / 2, height / 2, longer)]
    for along in np.linspace(side / 2, longer - side / 2, count) if count > 1 else ():
        tiles.append(Crop(along, side / 2, side) if width > height else Crop(side / 2, along, side))
    return tiles
