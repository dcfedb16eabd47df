"""Plainly drawn figures, with just enough of a face and a body for the pose networks."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, repeat

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from pipeline.base.skeleton import JOINTS
from pipeline.sources.demo.body import Points, head_of

Colour = tuple[int, int, int]  # red, green, blue
Image = NDArray[np.uint8]  # (row, column, red green blue)

FRAME_SIZE = (1280, 720)
_WALL, _FLOOR = (226, 224, 216), (198, 190, 176)
_INK, _WHITE, _LIPS = (35, 28, 26), (250, 250, 250), (160, 66, 66)
_WIDEST_GAP = 0.12  # between the lips, in head widths
_SUBPIXEL_BITS = 4
_CIRCLE = np.array([(np.cos(a), np.sin(a)) for a in np.radians(range(0, 360, 15))]) / 2


@dataclass(frozen=True)
class Outfit:
    shirt: Colour
    trousers: Colour
    skin: Colour
    hair: Colour


OUTFITS = (
    Outfit((196, 52, 48), (44, 52, 84), (236, 188, 156), (70, 44, 28)),
    Outfit((44, 98, 184), (62, 62, 66), (198, 142, 104), (26, 22, 22)),
    Outfit((50, 142, 78), (84, 62, 44), (242, 200, 170), (150, 100, 44)),
    Outfit((222, 170, 36), (40, 44, 56), (164, 112, 80), (24, 20, 20)),
    Outfit((128, 66, 160), (54, 70, 96), (226, 174, 138), (110, 56, 30)),
    Outfit((30, 156, 166), (70, 58, 58), (210, 158, 120), (48, 36, 30)),
    Outfit((60, 60, 68), (66, 88, 128), (238, 194, 164), (96, 72, 48)),
    Outfit((226, 116, 160), (48, 48, 52), (184, 128, 92), (34, 26, 24)),
)


def draw_frame(
    figures: Iterable[tuple[Outfit, Points]],
    size: tuple[int, int] = FRAME_SIZE,
    mouths: Iterable[float] = (),
) -> Image:
    """An RGB frame. Each figure has keypoints (joint, x y); later ones cover earlier ones.

    `mouths` says how far each figure's mouth is open, from 0 to 1. Without it, all are shut.
    """
    width, height = size
    image = np.empty((height, width, 3), np.uint8)
    cv2.rectangle(image, (0, 0), size, _WALL, cv2.FILLED)
    cv2.rectangle(image, (0, height // 2), size, _FLOOR, cv2.FILLED)
    for (outfit, keypoints), opening in zip(figures, chain(mouths, repeat(0.0)), strict=False):
        centre, head_width = head_of(keypoints)
        pen = _Pen(image, head_width)
        joints = dict(zip(JOINTS, keypoints, strict=True))
        _draw_body(pen, outfit, joints, centre)
        _draw_head(pen, outfit, joints, centre)
        _draw_mouth(pen, joints, opening)
        _draw_arms(pen, outfit, joints)
    return image


@dataclass(frozen=True)
class _Pen:
    """Takes places in pixels, and widths in head widths."""

    image: Image
    unit: float

    def moved(self, place: Points, x: float, y: float) -> Points:
        return place + np.array((x, y)) * self.unit

    def line(self, start: Points, end: Points, width: float, colour: Colour) -> None:
        thickness = max(1, round(width * self.unit))
        ends = _fixed(start).tolist(), _fixed(end).tolist()
        cv2.line(self.image, *ends, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    def oval(self, centre: Points, width: float, height: float, colour: Colour) -> None:
        self.shape(centre + _CIRCLE * (width * self.unit, height * self.unit), colour)

    def shape(self, corners: ArrayLike, colour: Colour) -> None:
        cv2.fillConvexPoly(self.image, _fixed(corners), colour, cv2.LINE_AA, _SUBPIXEL_BITS)


def _fixed(points: ArrayLike) -> NDArray[np.int32]:
    return np.rint(np.asarray(points) * 2**_SUBPIXEL_BITS).astype(np.int32)


def _shaded(colour: Colour, light: float) -> Colour:
    red, green, blue = (round(channel * light) for channel in colour)
    return red, green, blue


def _draw_body(pen: _Pen, outfit: Outfit, joints: dict[str, Points], head: Points) -> None:
    for side, sign in (("left", 1), ("right", -1)):
        hip, knee, ankle = (joints[f"{side}_{part}"] for part in ("hip", "knee", "ankle"))
        pen.oval(pen.moved(ankle, 0.1 * sign, 0.25), 0.7, 0.36, _INK)
        pen.line(hip, knee, 0.68, outfit.trousers)
        pen.line(knee, ankle, 0.52, outfit.trousers)
    pen.line(joints["left_hip"], joints["right_hip"], 0.68, outfit.trousers)
    trunk = [
        pen.moved(joints["left_shoulder"], 0.05, -0.25),
        pen.moved(joints["left_hip"], 0.3, -0.1),
        pen.moved(joints["right_hip"], -0.3, -0.1),
        pen.moved(joints["right_shoulder"], -0.05, -0.25),
    ]
    pen.shape(trunk, outfit.shirt)
    collar = (joints["left_shoulder"] + joints["right_shoulder"]) / 2
    pen.line(head, pen.moved(collar, 0, -0.25), 0.44, _shaded(outfit.skin, 0.88))


def _draw_head(pen: _Pen, outfit: Outfit, joints: dict[str, Points], head: Points) -> None:
    pen.oval(pen.moved(head, 0, -0.2), 1.12, 1.14, outfit.hair)
    for side in ("left", "right"):
        pen.oval(joints[f"{side}_ear"], 0.16, 0.28, _shaded(outfit.skin, 0.92))
    pen.oval(pen.moved(head, 0, 0.06), 0.98, 1.2, outfit.skin)
    pen.oval(pen.moved(head, 0, -0.53), 0.8, 0.3, outfit.hair)
    for side in ("left", "right"):
        eye = joints[f"{side}_eye"]
        pen.oval(eye, 0.21, 0.11, _WHITE)
        pen.oval(eye, 0.1, 0.1, _INK)
        pen.line(pen.moved(eye, -0.1, -0.13), pen.moved(eye, 0.1, -0.13), 0.035, outfit.hair)
    nose, brow = joints["nose"], (joints["left_eye"] + joints["right_eye"]) / 2
    bridge = [brow, pen.moved(nose, 0.09, 0.06), pen.moved(nose, -0.09, 0.06)]
    pen.shape(bridge, _shaded(outfit.skin, 0.78))


def _draw_mouth(pen: _Pen, joints: dict[str, Points], opening: float) -> None:
    """The upper lip stays where it is, and the lower one drops."""
    brow, gap = (joints["left_eye"] + joints["right_eye"]) / 2, _WIDEST_GAP * opening
    centre = pen.moved(np.array((brow[0], joints["nose"][1])), 0, 0.26 + gap / 2)
    pen.oval(centre, 0.32, 0.1 + gap, _LIPS)
    if gap:
        pen.oval(centre, 0.25, gap, _INK)


def _draw_arms(pen: _Pen, outfit: Outfit, joints: dict[str, Points]) -> None:
    for side in ("left", "right"):
        shoulder, elbow, wrist = (joints[f"{side}_{p}"] for p in ("shoulder", "elbow", "wrist"))
        pen.line(shoulder, elbow, 0.38, outfit.skin)
        pen.line(elbow, wrist, 0.3, outfit.skin)
        pen.line(shoulder, (shoulder + elbow) / 2, 0.5, _shaded(outfit.shirt, 0.88))
        along = (wrist - elbow) / max(float(np.linalg.norm(wrist - elbow)), 1e-9)
        palm = pen.moved(wrist, *along * 0.2)
        pen.oval(palm, 0.4, 0.4, outfit.skin)
        pen.line(palm, pen.moved(wrist, *along * 0.55), 0.14, outfit.skin)
