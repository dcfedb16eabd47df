"""Names and skeletons on one frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from pipeline.base.skeleton import BONES, JOINT, indices
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.people.players.table import Unnamed
from pipeline.results.identities.fonts import font_for, label_for, shortened
from pipeline.results.identities.placing import Box, FreeSpace

# Okabe and Ito's colours, which most colour-blind readers can tell apart, then Tol's.
COLOURS = (
    *("#e69f00", "#56b4e9", "#2fc39a", "#f0e442", "#cc79a7", "#f0783c"),
    *("#8f9bff", "#bbcc33", "#99ddff", "#ffaabb"),
)
_UNNAMED = "#b4b4b4"
GROUND = "#30343b"
_INK = "#111111"
_LONGEST_NAME = 24
_SHOULDERS = indices("left_shoulder", "right_shoulder")
_LEAST_CONFIDENCE = 0.2
# Pose networks invent the lower body of someone behind a table. On real footage such hips have a
# confidence of 1, knees of up to 0.83, and ankles of up to 0.42.
_SEEN_LEG_CONFIDENCE = 0.5  # of both the knee and the ankle
_SEEN_KNEE_CONFIDENCE = 0.85  # of a knee alone, for a leg that leaves the frame


def colour_of(player: int) -> str:
    return COLOURS[player % len(COLOURS)]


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
    return Image.new("RGB", (round(size[0] * zoom), round(size[1] * zoom)), GROUND)


@dataclass(frozen=True)
class Tag:
    """Text on a small plate."""

    text: str
    size: int
    ink: str = "white"
    ground: str = _INK

    def box_at(self, x: float, y: float) -> Box:
        half_width = font_for(self.text, self.size).getlength(self.text) / 2 + 3
        half_height = 0.65 * self.size
        return x - half_width, y - half_height, x + half_width, y + half_height

    def draw(self, pen: ImageDraw.ImageDraw, box: Box) -> None:
        pen.rectangle(box, self.ground)
        pen.text(_centre(box), self.text, self.ink, font_for(self.text, self.size), "mm")


def name_label(player: int, name: str) -> str:
    return shortened(label_for(player, name), _LONGEST_NAME)


def chest_of(keypoints: NDArray[np.float32]) -> tuple[float, float]:
    """Between the shoulders or, where one is hidden, amid the joints that are drawn."""
    drawn = drawn_joints(keypoints)
    x, y = keypoints[_SHOULDERS if drawn[_SHOULDERS].all() else drawn, :2].mean(axis=0).tolist()
    return x, y


@dataclass(frozen=True)
class _Skeleton:
    keypoints: NDArray[np.float32]  # (joint, x y confidence), in pixels of the frame
    label: str
    colour: str
    seen: bool


class FramePainter:
    """Draws on a picture that shows the frame at `zoom` times its size."""

    def __init__(self, picture: Image.Image, zoom: float = 1.0, coordinates: bool = False) -> None:
        self._pen = ImageDraw.Draw(picture)
        self._free = FreeSpace(picture.size)
        self._height = picture.height
        self._zoom = zoom
        self._coordinates = coordinates
        self._text_size = max(13, max(picture.size) // 70)

    def draw_step(
        self, poses: PlayerPoses, unnamed: Unnamed, step: int, names: Sequence[str]
    ) -> None:
        people = [
            _Skeleton(
                poses.keypoints[step, player],
                name_label(player, name) + ("" if state == State.SEEN else " (buffered)"),
                colour_of(player),
                state == State.SEEN,
            )
            for player, (name, state) in enumerate(zip(names, poses.state[step], strict=True))
            if state != State.ABSENT
        ]
        people += [_Skeleton(each, "no name", _UNNAMED, seen=True) for each in unnamed.at(step)]
        # Those who are there get the first choice of room, and are drawn on top.
        people = [each for each in people if drawn_joints(each.keypoints).any()]
        people.sort(key=lambda person: not person.seen)
        for person in reversed(people):
            self._draw_skeleton(person)

        time = Tag(f"time {round(step / poses.fps, 2):g}", self._text_size + 1)
        tags = [(time, self._free.take_near(time.box_at(0, self._height)))]
        tags += [self._place_name(person) for person in people]
        if self._coordinates:
            for person in (each for each in people if each.seen):
                x, y = self._chest(person)
                tag = Tag(f"{x / self._zoom:.0f},{y / self._zoom:.0f}", self._text_size - 2)
                if box := self._free.take_if_free(tag.box_at(x, y + self._text_size)):
                    tags.append((tag, box))
        for tag, box in tags:
            tag.draw(self._pen, box)

    def _draw_skeleton(self, person: _Skeleton) -> None:
        drawn, points = drawn_joints(person.keypoints), person.keypoints[:, :2] * self._zoom
        width = max(2, self._text_size // 5) if person.seen else 1
        for bone in BONES:
            ends = [JOINT[joint] for joint in bone]
            if drawn[ends].all():
                self._pen.line(points[ends].ravel().tolist(), person.colour, width)

    def _chest(self, person: _Skeleton) -> tuple[float, float]:
        x, y = chest_of(person.keypoints)
        return x * self._zoom, y * self._zoom

    def _place_name(self, person: _Skeleton) -> tuple[Tag, Box]:
        """Over the head, or nearby with a line to the head."""
        x, chest = self._chest(person)
        top = float(person.keypoints[drawn_joints(person.keypoints), 1].min()) * self._zoom
        crown = top - 0.6 * (chest - top)
        colours = (_INK, person.colour) if person.seen else (person.colour, _INK)
        tag = Tag(person.label, self._text_size, *colours)
        box = self._free.take_near(tag.box_at(x, crown - self._text_size))
        self._pen.line((*_centre(box), x, crown), person.colour, 2)
        return tag, box


def _centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def drawn_joints(keypoints: NDArray[np.float32]) -> NDArray[np.bool_]:
    """From (..., joint, x y confidence) to (..., joint). Hips are drawn only with a leg."""
    known = np.isfinite(keypoints).all(axis=-1)
    confidence = np.where(known, keypoints[..., 2], 0)
    # Someone who is doubtful all over still shows, by their best joints.
    best = confidence.max(axis=-1, keepdims=True)
    drawn = known & (confidence >= np.minimum(_LEAST_CONFIDENCE, best))
    fallback = drawn.copy()
    for side in ("left", "right"):
        knee, ankle = JOINT[f"{side}_knee"], JOINT[f"{side}_ankle"]
        is_whole = confidence[..., [knee, ankle]].min(axis=-1) >= _SEEN_LEG_CONFIDENCE
        drawn[..., knee] = is_whole | (confidence[..., knee] >= _SEEN_KNEE_CONFIDENCE)
        drawn[..., ankle] = is_whole
    has_leg = drawn[..., indices("left_knee", "right_knee")].any(axis=-1, keepdims=True)
    drawn[..., indices("left_hip", "right_hip")] &= has_leg
    return np.where(drawn.any(axis=-1, keepdims=True), drawn, fallback)
