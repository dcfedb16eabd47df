"""Short videos in which who is who is known, because each frame is made with a map of its owners.

A scene is a function from a time to a `Frame`. Whatever is done to the picture is done to the map.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.base.video.frames import sample_frames
from pipeline.sources.demo.body import figure_keypoints, head_of
from pipeline.sources.demo.draw import FRAME_SIZE, OUTFITS, draw_frame
from pipeline.sources.demo.scene import simulate_game

FPS = 2.5
NOBODY = -1
WIDTH, HEIGHT = FRAME_SIZE


@dataclass(frozen=True)
class Frame:
    picture: NDArray[np.uint8]
    owner: NDArray[np.int8]  # (row, column): the person whose head may be there, or NOBODY

    def changed(self, change: Callable[[NDArray], NDArray]) -> "Frame":
        return Frame(change(self.picture), change(self.owner))


@dataclass(frozen=True)
class Scene:
    name: str
    frame_at: Callable[[float], Frame]
    roster: tuple[int, ...] = (0, 1, 2, 3)  # the people, in the order of games.csv
    seconds: float = 20
    swaps_seats: bool = False


def mirrored(frame: Frame) -> Frame:
    return frame.changed(lambda image: image[:, ::-1])


def close_up(frame: Frame, left: int, top: int, width: int) -> Frame:
    def crop(image: NDArray) -> NDArray:
        part = image[top : top + width * HEIGHT // WIDTH, left : left + width]
        smooth = cv2.INTER_LINEAR if image.ndim == 3 else cv2.INTER_NEAREST
        return cv2.resize(part, FRAME_SIZE, interpolation=smooth)

    return frame.changed(crop)


def relit(frame: Frame, gains: tuple[float, float, float]) -> Frame:
    return Frame((frame.picture * np.float32(gains)).clip(0, 255).astype(np.uint8), frame.owner)


# In four-people.mp4 each head keeps to its own strip, and below the people on the posters.
_STRIPS = ((160, 435), (435, 720), (720, 1010), (1010, 1280))
_HEADS = (215, 420)


def covered(frame: Frame, people: Sequence[int]) -> Frame:
    frame = frame.changed(np.copy)
    for person in people:
        strip = slice(*_STRIPS[person])
        frame.picture[140:540, strip], frame.owner[:, strip] = (92, 70, 52), NOBODY
    return frame


def reseated(frame: Frame, order: Sequence[int]) -> Frame:
    columns = np.concatenate([range(_STRIPS[0][0]), *(range(*_STRIPS[one]) for one in order)])
    return frame.changed(lambda image: image[:, columns])


def _random_edits(seed: int) -> Iterator[tuple[float, Callable[[Frame], Frame]]]:
    """After a plain opening, every few seconds other seats, light, framing and occluders."""
    rng = np.random.default_rng(seed)
    for start in (4, 8, 12, 16):
        edits: list[Callable[[Frame], Frame]] = [
            partial(covered, people=rng.permutation(4)[: rng.integers(0, 3)].tolist()),
            partial(reseated, order=rng.permutation(4).tolist()),
            partial(relit, gains=tuple(rng.uniform(0.8, 1.15) * rng.uniform(0.96, 1.04, 3))),
            partial(close_up, left=int(rng.integers(0, 380)), top=100, width=900),
            mirrored,
        ]
        chosen = [edit for edit in edits if rng.random() < 0.6]
        yield start, partial(reduce, lambda frame, edit: edit(frame), chosen)


def filmed_scenes(video: Path) -> list[Scene]:
    pictures = [picture for _, picture in sample_frames(video, 2 * FPS)][:50]
    # Forwards on the even frames and back on the odd ones, so that no picture comes twice.
    pictures = pictures[::2] + pictures[::-2]
    owner = np.full((HEIGHT, WIDTH), NOBODY, np.int8)
    for person, strip in enumerate(_STRIPS):
        owner[_HEADS[0] - 60 * (person == 3) : _HEADS[1], slice(*strip)] = person

    def plain(time: float) -> Frame:
        return Frame(pictures[round(time * FPS)], owner)

    def shots(*plan: tuple[float, Callable[[Frame], Frame]]) -> Callable[[float], Frame]:
        """Each change holds from its time until the next."""

        def frame_at(time: float) -> Frame:
            begun = [change for start, change in plan if start <= time]
            return begun[-1](plain(time)) if begun else plain(time)

        return frame_at

    def whole(frame: Frame) -> Frame:
        return frame

    def hide(*people: int) -> Callable[[Frame], Frame]:
        return lambda frame: covered(frame, people)

    def seat(*order: int) -> Callable[[Frame], Frame]:
        return lambda frame: reseated(frame, order)

    def zoom(left: int, top: int, width: int) -> Callable[[Frame], Frame]:
        return lambda frame: close_up(frame, left, top, width)

    def dim_reverse(frame: Frame) -> Frame:
        return relit(mirrored(frame), (0.86, 0.8, 0.74))

    return [
        Scene("posters, and a name to spare", plain, (0, 1, 2, 3, 4), 10),
        Scene(
            "occluders",
            shots((3, hide(1)), (6, hide(2)), (9, whole), (12, hide(0, 1)), (15, whole)),
        ),
        Scene("mirrored cuts", shots((6, mirrored), (14, whole))),
        Scene("a mirrored cut in other light", shots((8, dim_reverse)), seconds=16),
        Scene(
            "close-ups",
            shots(
                (4, zoom(100, 130, 620)),
                (8, zoom(435, 150, 580)),
                (12, whole),
                (15, zoom(720, 110, 560)),
            ),
        ),
        Scene(
            "seats swapped at a splice",
            shots((7, seat(1, 0, 2, 3)), (14, seat(2, 0, 3, 1))),
            swaps_seats=True,
        ),
        Scene(
            "seats swapped behind an occluder",
            shots((7, hide(0, 1)), (10, seat(1, 0, 2, 3))),
            swaps_seats=True,
        ),
        Scene("a late arrival on the left", shots((0, hide(0)), (6, whole)), (1, 2, 3, 0), 14),
        Scene(
            "a bystander while a player is away",
            shots((0, hide(0)), (8, hide(1)), (13, hide(0))),
            (1, 2, 3),
        ),
        *(
            Scene(f"random edits, seed {seed}", shots(*_random_edits(seed)), swaps_seats=True)
            for seed in (1, 2, 3, 4)
        ),
    ]


_SEATS = (220, 500, 780, 1060)
_HEAD_Y, _HEAD_WIDTH = 250, 52
_LEFT, _RIGHT = -150, WIDTH + 150


@dataclass(frozen=True)
class _Figure:
    person: int
    path: Sequence[tuple[float, float]]  # times, and where the head is then
    y: float = _HEAD_Y
    size: float = _HEAD_WIDTH
    alive: bool = True

    def at(self, time: float) -> NDArray:
        phase = (time * 0.9 + 2 * self.person) * self.alive
        x = np.interp(time, *zip(*self.path, strict=True)) + 6 * np.sin(phase)
        look, point = (np.sin(phase) * 0.8, 0), (np.sin(phase / 2) ** 5 * 0.7, 0)
        return figure_keypoints((x, self.y), self.size, look, point)


def _rendered(people: Sequence[tuple[int, NDArray]]) -> Frame:
    """Each person with their keypoints, from the back to the front."""
    owner = np.full((HEIGHT, WIDTH), NOBODY, np.int8)
    for person, keypoints in people:
        (x, y), width = head_of(keypoints)
        if 0 <= x < WIDTH:
            cv2.circle(owner, (round(x), round(y)), round(0.8 * width), person, cv2.FILLED)
    return Frame(draw_frame((OUTFITS[person], keypoints) for person, keypoints in people), owner)


def _drawn(*figures: _Figure) -> Callable[[float], Frame]:
    return lambda time: _rendered([(figure.person, figure.at(time)) for figure in figures])


def _demo_game(players: int) -> Scene:
    game = simulate_game(players, 12, FPS, np.random.default_rng(players))

    def frame_at(time: float) -> Frame:
        return _rendered(list(enumerate(game.keypoints[round(time * FPS)])))

    seconds = len(game.keypoints) / FPS
    return Scene(f"a demo game of {players}", frame_at, tuple(range(players)), seconds)


def drawn_scenes() -> list[Scene]:
    a, b, c, _ = _SEATS
    still = [_Figure(person, [(0, x)]) for person, x in enumerate(_SEATS)]
    behind = _HEAD_Y - 95
    away = _Figure(1, [(4, b), (7, _LEFT), (13, _LEFT), (16, b)], behind)
    swap = [_Figure(0, [(6, a), (10, c)], behind), _Figure(2, [(8, c), (12, a)], _HEAD_Y + 95)]
    late = _Figure(0, [(6, _LEFT), (8, a)])
    visitor = _Figure(5, [(7, _RIGHT), (10, 640), (11, 640), (14, _RIGHT)], behind, 46)
    poster = _Figure(6, [(0, 360)], 90, 44, alive=False)
    seated = _drawn(*still)

    def cuts(time: float) -> Frame:
        frame = seated(time)
        return [frame, mirrored(frame), close_up(frame, 360, 130, 560), frame][int(time // 5)]

    return [
        Scene("leaving and returning", _drawn(away, still[0], *still[2:])),
        Scene(
            "walking to each other's seats",
            _drawn(swap[0], still[1], still[3], swap[1]),
            swaps_seats=True,
        ),
        Scene(
            "a late arrival and a life-size poster", _drawn(poster, late, *still[1:]), (1, 2, 3, 0)
        ),
        Scene("a bystander while a player is away", _drawn(visitor, away, still[0], *still[2:])),
        Scene("a reverse shot and a close-up", cuts),
        _demo_game(6),
    ]
