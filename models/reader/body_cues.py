"""What the bodies in a window say of each player as the speaker's addressee.

Shifting, scaling or mirroring the picture changes no cue, and each is about the speaker and one
other player, so that the number of players and their order do not matter.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pipeline.base.geometry import (
    MIN_CONFIDENCE,
    first_known,
    head_angles,
    if_positive,
    joint,
    known_mean,
    length,
    middle,
    unit,
    width,
)

if TYPE_CHECKING:
    from pipeline.inputs.windows.cut import Window

_ONE_WAY = (
    "face is seen",
    "turn towards the other",  # radians from facing the camera
    "size of the turn",
    "turn beyond that of the window",
    "tilt downwards",
    "people in between",
    "people beyond",
    "people on the other side",
    "distance across",
    "height of the other",
    "nearness of the other to the camera",
)
CUES = (
    *(f"speaker: {name}" for name in _ONE_WAY),
    *(f"listener: {name}" for name in _ONE_WAY),
    "pointing",
    "time",
)

_LARGEST_CUE = 3.0


def body_cues(
    window: "Window", speaker: int, *, gaze: bool = True, gesture: bool = True
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Cues (player, step, cue), and (player, step) whether they hold: the speaker is seen."""
    players, steps = window.state.shape
    points = window.keypoints[..., :2].astype(np.float64)
    points[~(window.keypoints[..., 2] >= MIN_CONFIDENCE)] = np.nan
    turn, tilt, size = head_angles(points)
    size = first_known(known_mean(size), known_mean(if_positive(width(points, "shoulder"))))
    places = known_mean(first_known(middle(points, "ear"), joint(points, "nose")))
    places = first_known(places, known_mean(middle(points, "shoulder")))
    seen = window.seen
    turn, tilt = (np.where(seen & gaze, each, np.nan) for each in (turn, tilt))

    listeners, speakers = np.arange(players), np.full(players, speaker)
    pointing = _pointing(points[speaker], places, size[speaker])
    cues = np.concatenate(
        [
            _one_way(speakers, listeners, turn, tilt, places, size),
            _one_way(listeners, speakers, turn, tilt, places, size),
            (pointing * gesture)[..., None],
            np.broadcast_to(np.linspace(-1, 1, steps)[:, None], (players, steps, 1)),
        ],
        axis=-1,
    )
    is_placed = np.isfinite(places[:, 0]) & np.isfinite(places[speaker, 0])
    holds = (is_placed & (listeners != speaker))[:, None] & seen[speaker]
    return np.nan_to_num(cues).clip(-_LARGEST_CUE, _LARGEST_CUE).astype(np.float32), holds


def _one_way(
    viewers: NDArray, viewed: NDArray, turn: NDArray, tilt: NDArray, places: NDArray, size: NDArray
) -> NDArray:
    """(pair, step, cue) in the order of `_ONE_WAY`."""
    way = places[viewed] - places[viewers]
    side, distance = np.sign(way[:, :1]), np.abs(way[:, :1])
    across = (places[:, 0] - places[viewers, :1]) * side  # (pair, everyone)
    towards = turn[viewers] * side
    by_step = [
        np.isfinite(towards),
        towards,
        np.abs(towards),
        towards - known_mean(towards)[:, None],
        tilt[viewers],
    ]
    by_pair = [
        np.log1p(((across > 0) & (across < distance)).sum(1)),
        np.log1p((across > distance).sum(1)),
        np.log1p((across < 0).sum(1)),
        np.log1p(distance[:, 0] / size[viewers]),
        -way[:, 1] / size[viewers],
        2 * np.log(size[viewed] / size[viewers]),
    ]
    return np.stack(np.broadcast_arrays(*by_step, *(each[:, None] for each in by_pair)), axis=-1)


def _pointing(speaker: NDArray, places: NDArray, size: float) -> NDArray:
    """(player, step): how far an arm reaches out, where it is aimed at that player."""
    arms = []
    for side in ("left", "right"):
        shoulder = joint(speaker, f"{side}_shoulder")
        reach, way = joint(speaker, f"{side}_wrist") - shoulder, places[:, None] - shoulder
        aim = (unit(reach) * unit(way)).sum(-1)
        arms.append(np.nan_to_num(aim.clip(0) ** 8 * length(reach) / size))
    return np.maximum(*arms)
