"""What bodies say of each player, at each step of the window.

Lengths are in shoulder widths, and x counts towards the other person, so that shifting, scaling or
mirroring the picture changes nothing. A cue that could not be seen is zero, beside a flag.
"""

import numpy as np
from numpy.typing import NDArray

from pipeline.base.geometry import (
    MIN_CONFIDENCE,
    first_known,
    if_positive,
    joint,
    known_mean,
    length,
    middle,
    unit,
    width,
)
from pipeline.inputs.windows.cut import Window

Array = NDArray[np.float32]

_SEATING_CUES = ("seen", "across", "down", "direction", "between", "beyond", "other_side")
_NEIGHBOUR_CUES = [_SEATING_CUES.index(cue) for cue in ("between", "beyond", "other_side")]
_HEAD_PARTS = ("ear", "eye", "shoulder")  # the nose is measured from the middle of each pair
_LOOK_CUES = (
    *(f"yaw_{cue}_{camera}" for cue in ("fit", "share") for camera in ("high", "low")),
    *(f"nose_{way}_from_{part}s" for way in ("across", "down") for part in _HEAD_PARTS),
    *("aim", "turn", "seen"),
)
_ONLOOKER_CUES = _LOOK_CUES[: _LOOK_CUES.index("nose_across_from_ears") + 1]
_ARM_CUES = (
    *("aimed_reach", "aim", "forearm_aim", "sharp_aim", "sharp_forearm_aim", "is_best_aim"),
    *("reach_across", "reach_down", "seen"),
)
# The last axis of `body_features`.
BODY_FEATURE_NAMES = (
    *(f"seat_from_speaker.{cue}" for cue in _SEATING_CUES),
    *(f"speaker_from_seat.{_SEATING_CUES[cue]}" for cue in _NEIGHBOUR_CUES),
    "is_speaker",
    *(f"speaker_looks.{cue}" for cue in _LOOK_CUES),
    *(f"looks_at_speaker.{cue}" for cue in _LOOK_CUES),
    *(f"others_look.{cue}" for cue in _ONLOOKER_CUES),
    *(f"speaker_arm.{cue}" for cue in _ARM_CUES),
    *("speaker_seen", "player_seen", "time"),
)
BODY_FEATURES = len(BODY_FEATURE_NAMES)

# Head offsets are a small part of a shoulder width; this brings them to the size of other cues.
_HEAD_GAIN = 5.0
_EYE_SPANS_PER_SHOULDER_WIDTH = 6.0
_LARGEST = 6.0
_NOSE_AHEAD_OF_EARS = 0.25  # shoulder widths
# Higher in the picture is farther away, by a factor that depends on the camera's tilt.
_DEPTH_PER_HEIGHT = np.array([3.0, 8.0])
_YAW_TOLERANCE = 0.2
_FIT_OF_NOBODY = 0.2


def body_features(window: Window, speaker: int, *, gaze: bool, gesture: bool) -> Array:
    """(player, step, feature)."""
    players, steps = window.state.shape
    points = window.keypoints[..., :2].astype(np.float64)
    size = _body_sizes(points)
    places = first_known(window.positions, known_mean(joint(points, "nose")))
    seen = window.seen
    points[~seen[..., None] | (window.keypoints[..., 2] < MIN_CONFIDENCE)] = np.nan

    towards = places[None] - places[:, None]  # (from, to, x y)
    side = np.sign(towards[..., 0])
    heads = _head_directions(points, size) if gaze else np.full((players, steps, 3, 2), np.nan)
    facing = _facing(heads, towards)
    looks = np.concatenate([facing, _looks(heads, towards, side)], axis=-1)  # (from, to, step, cue)
    onlookers = looks[np.arange(players) != speaker, :, :, : len(_ONLOOKER_CUES)].swapaxes(0, 1)
    arms = _arms(points[speaker] if gesture else points[speaker] * np.nan, size[speaker], places)
    per_player = np.concatenate(
        [
            _seating(towards, side, size, speaker),
            _seating(towards, side, size, np.arange(players), speaker)[:, _NEIGHBOUR_CUES],
            np.arange(players)[:, None] == speaker,
        ],
        axis=-1,
    )
    parts = [
        per_player[:, None],
        looks[speaker],
        looks[:, speaker],
        known_mean(onlookers),
        arms,
        seen[speaker, :, None],
        seen[..., None],
        np.linspace(-1, 1, steps)[:, None],
    ]
    features = np.concatenate(
        [np.broadcast_to(part, (players, steps, part.shape[-1])) for part in parts], axis=-1
    )
    return np.nan_to_num(features).clip(-_LARGEST, _LARGEST).astype(np.float32)


def _body_sizes(points: NDArray) -> NDArray:
    shoulders, eyes = (if_positive(known_mean(width(points, part))) for part in ("shoulder", "eye"))
    return first_known(shoulders, eyes * _EYE_SPANS_PER_SHOULDER_WIDTH)


def _head_directions(points: NDArray, size: NDArray) -> NDArray:
    """The nose from the middle of the ears, eyes and shoulders: (player, step, part, x y)."""
    middles = [middle(points, part) for part in _HEAD_PARTS]
    offsets = joint(points, "nose")[:, :, None] - np.stack(middles, axis=2)
    return offsets / size[:, None, None, None] * np.array([_HEAD_GAIN, _HEAD_GAIN, 1])[:, None]


def _looks(heads: NDArray, towards: NDArray, side: NDArray) -> NDArray:
    """How each person's head is turned, as seen from where each other person sits."""
    across = heads[:, None, :, :, 0] * side[..., None, None]
    down = np.broadcast_to(heads[:, None, :, :, 1], across.shape)
    aim = (unit(heads[:, None, :, 0]) * unit(towards)[:, :, None]).sum(-1, keepdims=True)
    turn = across[..., :1] - known_mean(across[..., :1], axis=2)[:, :, None]
    return np.concatenate([across, down, aim, turn, np.isfinite(across[..., :1])], axis=-1)


def _facing(heads: NDArray, towards: NDArray) -> NDArray:
    """How well each head's yaw fits the way to each other seat, alone and among the seats."""
    yaw = heads[:, None, :, 0, :1] / (_HEAD_GAIN * _NOSE_AHEAD_OF_EARS)
    distance = np.hypot(towards[..., :1], towards[..., 1:] * _DEPTH_PER_HEIGHT)
    expected = towards[..., :1] / if_positive(distance)
    fit = np.exp(-(((yaw - expected[:, :, None]) / _YAW_TOLERANCE) ** 2))
    share = fit / (np.nansum(fit, axis=1, keepdims=True) + _FIT_OF_NOBODY)
    return 2 * np.concatenate([fit, share], axis=-1)


def _arms(speaker: NDArray, size: float, places: NDArray) -> NDArray:
    """How well the speaker's better arm points at each player: (player, step, cue)."""
    per_arm = []
    for side in ("left", "right"):
        shoulder, elbow, wrist = (
            joint(speaker, f"{side}_{part}") for part in ("shoulder", "elbow", "wrist")
        )
        reach = (wrist - shoulder) / size
        towards = places[:, None] - shoulder
        aim = (unit(reach) * unit(towards)).sum(-1)
        forearm_aim = (unit(wrist - elbow) * unit(places[:, None] - elbow)).sum(-1)
        cues = [
            aim * length(reach),
            aim,
            forearm_aim,
            # Neighbours on one side differ by a few degrees, which a cosine hardly shows.
            np.exp(-4 * np.arccos(aim.clip(-1, 1))),
            np.exp(-4 * np.arccos(forearm_aim.clip(-1, 1))),
            aim == np.nan_to_num(aim, nan=-2).max(axis=0),
            reach[:, 0] * np.sign(towards[..., 0]),
            reach[:, 1],
            np.isfinite(aim),
        ]
        per_arm.append(np.stack(np.broadcast_arrays(*cues), axis=-1))
    left, right = per_arm
    left_is_better = np.nan_to_num(left[..., :1], nan=-9) > np.nan_to_num(right[..., :1], nan=-9)
    return np.where(left_is_better, left, right)


def _seating(
    towards: NDArray,
    side: NDArray,
    size: NDArray,
    viewer: int | NDArray,
    viewed: int | None = None,
) -> NDArray:
    """Where `viewed` (by default each player) sits from `viewer`: (player, cue)."""
    others = np.arange(len(size)) if viewed is None else viewed
    offset = towards[viewer, others] / np.reshape(size[viewer], (-1, 1))
    across = towards[viewer][..., 0] * side[viewer, others][:, None]  # (player, everyone)
    own = np.abs(towards[viewer, others][:, :1])
    cues = [
        np.isfinite(offset[:, 0]),
        np.log1p(np.abs(offset[:, 0])),
        offset[:, 1],
        2 * unit(offset)[:, 1],
        ((across > 0) & (across < own)).sum(-1),  # people in between
        (across > own).sum(-1),  # beyond
        (across < 0).sum(-1),  # on the viewer's other side
    ]
    return np.stack(cues, axis=-1)
