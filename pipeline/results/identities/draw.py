"""Names and skeletons on one frame."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from pipeline.base.skeleton import BONES, JOINT, indices
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.people.players.table import Unnamed
from pipeline.results.identities.fonts import font_for, label_for

# Okabe and Ito's colours, which most colour-blind readers can tell apart, then Tol's.
_COLOURS = (
    *("#e69f00", "#56b4e9", "#2fc39a", "#f0e442", "#cc79a7", "#f0783c"),
    *("#8f9bff", "#bbcc33", "#99ddff", "#ffaabb"),
)
_NOBODY = "#b4b4b4"
_GROUND = "#30343b"
_INK = "#111111"
_DRAWN_CONFIDENCE = 0.2
_SHOULDERS = indices("left_shoulder", "right_shoulder")


def colour_of(player: int) -> str:
    return _COLOURS[player % len(_COLOURS)]


def frame_size(poses: PlayerPoses, unnamed: Unnamed) -> tuple[int, int]:
    """The frame's size or, since pose files do not give it, one that holds everyone."""
    if unnamed.size:
        return unnamed.size
    everyone = (poses.keypoints, unnamed.keypoints)
    right, bottom = (
        1.1 * max(np.nanmax(keypoints[..., axis], initial=16) for keypoints in everyone)
        for axis in (0, 1)
    )
    return round(max(right, bottom / 2)), round(max(bottom, right * 0.4))


def blank_frame(size: tuple[int, int], zoom: float) -> Image.Image:
    return Image.new("RGB", (round(size[0] * zoom), round(size[1] * zoom)), _GROUND)


def write_tag(
    pen: ImageDraw.ImageDraw,
    at: tuple[float, float],
    text: str,
    size: int,
    ink: str = "white",
    ground: str = _INK,
    anchor: str = "mm",
) -> None:
    """Text on a small plate, moved as far as it must be to stay in the picture."""
    font = font_for(text, size)
    left, top, right, bottom = np.add(pen.textbbox(at, text, font, anchor), [-3, -2, 3, 2])
    width, height = pen.im.size
    dx, dy = max(-left, min(0, width - right)), max(-top, min(0, height - bottom))
    pen.rectangle((left + dx, top + dy, right + dx, bottom + dy), ground)
    pen.text((at[0] + dx, at[1] + dy), text, ink, font, anchor)


class Canvas:
    """A picture that shows the frame at `zoom` times its size."""

    def __init__(self, picture: Image.Image, zoom: float = 1.0, coordinates: bool = False) -> None:
        self._pen = ImageDraw.Draw(picture)
        self._zoom = zoom
        self._coordinates = coordinates
        self._text = max(13, max(picture.size) // 55)

    def write_time(self, time: float) -> None:
        corner = (0, self._pen.im.size[1])
        write_tag(self._pen, corner, f"time {round(time, 2):g}", self._text + 1, anchor="lb")

    def draw_unnamed(self, people: NDArray[np.float32]) -> None:
        for keypoints in people:
            self._draw_person(keypoints, "no name", _NOBODY, seen=True)

    def draw_players(self, poses: PlayerPoses, step: int, names: Sequence[str]) -> None:
        # Buffered players first, so that they never hide someone who is there.
        for player in np.argsort(poses.state[step], kind="stable").tolist():
            state = poses.state[step, player]
            if state != State.ABSENT:
                seen = state == State.SEEN
                label = label_for(player, names[player]) + ("" if seen else " (buffered)")
                self._draw_person(poses.keypoints[step, player], label, colour_of(player), seen)

    def _draw_person(
        self, keypoints: NDArray[np.float32], label: str, colour: str, seen: bool
    ) -> None:
        known = np.isfinite(keypoints).all(axis=1)
        if not known.any():
            return
        confidence = keypoints[:, 2]
        drawn = known & (confidence >= min(_DRAWN_CONFIDENCE, confidence[known].max()))
        points = keypoints[:, :2] * self._zoom
        for bone in BONES:
            ends = [JOINT[joint] for joint in bone]
            if drawn[ends].all():
                width = self._text // 5 if seen else 1
                self._pen.line(points[ends].ravel().tolist(), colour, width)

        chest = points[_SHOULDERS if drawn[_SHOULDERS].all() else drawn].mean(axis=0)
        top = points[drawn, 1].min()
        above = top - 0.6 * (chest[1] - top) - self._text * (1.0 if seen else 2.4)
        ink, ground = (_INK, colour) if seen else (colour, _INK)
        write_tag(self._pen, (chest[0], above), label, self._text, ink, ground)
        if seen and self._coordinates:
            x, y = chest / self._zoom
            below = (chest[0], chest[1] + self._text)
            write_tag(self._pen, below, f"{x:.0f},{y:.0f}", self._text - 2)
