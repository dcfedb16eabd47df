"""Seated figures who look and point, as the built-in pose back end would report them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter
from scipy.special import ndtr

from pipeline.base.skeleton import JOINT, JOINTS
from pipeline.sources.simulated.room import FRAME_SIZE, UP, Points, SimulatedRoom, heading

FPS = 2.5
_SIDES = (("left", 1), ("right", -1))
# Metres forward, to the left and up, from between the ears.
_FACE = {"nose": (0.10, 0, -0.03)} | {
    f"{side}_{part}": (forward, sign * left, up)
    for side, sign in _SIDES
    for part, (forward, left, up) in {"eye": (0.07, 0.035, 0.015), "ear": (0, 0.075, 0)}.items()
}
_SHOULDER_HALF_WIDTH = 0.19
_NECK = 0.19
_ARM = 0.55


@dataclass(frozen=True)
class Noise:
    """Standard deviations, in degrees unless said.

    The errors of yaw add up to 20 degrees. On faces that are turned as in photographs, the nose's
    offset then correlates about 0.73 with the true one, as the built-in back end's does on COCO.
    """

    yaw_bias: float = 12  # of one person under one camera; no averaging removes it
    yaw_drift: float = 14  # over a few seconds
    yaw_jitter: float = 8  # from step to step
    pitch: float = 12
    aim: float = 12  # of a pointing arm
    face_joint: float = 0.004  # metres
    shoulder: float = 0.015  # metres
    arm_joint: float = 0.04  # metres
    lost_share: float = 0.08  # of the time, a person in plain view is not found


def figures(
    room: SimulatedRoom, looks: Points, points: Points, rng: np.random.Generator, noise: Noise
) -> NDArray[np.float32]:
    """Keypoints (step, person, joint, x y confidence), NaN where missing. The table hides the legs.

    `looks` and `points` are (step, person, x y z): what each looks and points at, or NaN.
    """
    shape = looks.shape[:2]
    heads = room.heads + _drift(rng, (*shape, 3), seconds=6) * (0.06, 0.06, 0.025)
    turn, pitch = _head_angles(room, looks - heads, rng)
    torso = room.facing + 0.2 * turn + 0.15 * _drift(rng, shape, seconds=10)
    yaw = room.facing + turn + yaw_errors(shape, rng, noise)
    pitch += np.radians(noise.pitch) * _drift(rng, shape, seconds=10)

    joints = np.full((*shape, len(JOINTS), 3), np.nan)
    for name, place in face_joints(yaw, pitch).items():
        joints[:, :, JOINT[name]] = heads + place + rng.normal(0, noise.face_joint, heads.shape)
    for name, place in _arm_joints(heads, torso, points, rng, noise).items():
        spread = noise.shoulder if name.endswith("shoulder") else noise.arm_joint
        joints[:, :, JOINT[name]] = place + rng.normal(0, spread, heads.shape)

    pixels = room.camera.project(joints)
    keypoints = np.concatenate([pixels, np.full((*pixels.shape[:-1], 1), 0.9)], axis=-1)
    keypoints[~((pixels > 0) & (pixels < FRAME_SIZE)).all(-1)] = np.nan
    keypoints[_is_unseen(room, heads, rng, noise)] = np.nan
    return keypoints.astype(np.float32)


def yaw_errors(shape: tuple[int, ...], rng: np.random.Generator, noise: Noise) -> NDArray:
    """(step, person), in radians."""
    return np.radians(
        rng.normal(0, noise.yaw_bias, shape[1])
        + noise.yaw_drift * _drift(rng, shape, seconds=3)
        + rng.normal(0, noise.yaw_jitter, shape)
    )


def face_joints(yaw: NDArray, pitch: NDArray) -> dict[str, Points]:
    """From between the ears."""
    level, left = heading(yaw), heading(yaw + np.pi / 2)
    cos, sin = np.cos(pitch)[..., None], np.sin(pitch)[..., None]
    forward, up = cos * level + sin * UP, cos * UP - sin * level
    return {name: x * forward + y * left + z * up for name, (x, y, z) in _FACE.items()}


def _drift(rng: np.random.Generator, shape: tuple[int, ...], seconds: float) -> NDArray:
    """Noise of unit size along the first axis, which forgets its past in about `seconds`."""
    kept = np.exp(-1 / (seconds * FPS))
    shocks = rng.standard_normal(shape)
    shocks[1:] *= np.sqrt(1 - kept**2)
    return lfilter([1], [1, -kept], shocks, axis=0)


def _head_angles(
    room: SimulatedRoom, sight: Points, rng: np.random.Generator
) -> tuple[NDArray, NDArray]:
    """Radians to the left of the chair's direction, and upwards."""
    shape = sight.shape[:2]
    turn = (np.arctan2(sight[..., 1], sight[..., 0]) - room.facing + np.pi) % (2 * np.pi) - np.pi
    pitch = np.arctan2(sight[..., 2], np.hypot(sight[..., 0], sight[..., 1]))
    turn = np.where(np.isnan(turn), 0.7 * _drift(rng, shape, seconds=3), turn)
    # The eyes do the rest of a turn, by a share that differs between people, and the head lags.
    share = rng.uniform(0.5, 0.9, shape[1])
    angles = share * np.stack([turn.clip(-2, 2), np.nan_to_num(pitch)])
    turn, pitch = lfilter([0.7], [1, -0.3], angles, axis=1)
    return turn, pitch


def _arm_joints(
    heads: Points, torso: NDArray, points: Points, rng: np.random.Generator, noise: Noise
) -> dict[str, Points]:
    """Hands wander between the table and the face. The arm nearer to a target points at it."""
    forward, left = heading(torso), heading(torso + np.pi / 2)
    joints = {}
    for side, sign in _SIDES:
        shoulder = heads - _NECK * UP - 0.03 * forward + sign * _SHOULDER_HALF_WIDTH * left
        wander = _drift(rng, heads.shape, seconds=4) * (0.1, 0.1, 0.12)
        idle = 0.28 * forward - 0.08 * sign * left - 0.2 * UP + wander
        aim = (points - shoulder) / np.linalg.norm(points - shoulder, axis=-1, keepdims=True)
        aim += rng.normal(0, np.radians(noise.aim), aim.shape)
        is_pointing = sign * ((points - heads) * left).sum(-1, keepdims=True) > 0
        reach = np.where(is_pointing, 0.85 * _ARM * aim, idle)
        slack = np.sqrt(np.clip(_ARM**2 - (reach**2).sum(-1, keepdims=True), 0, None)) / 2
        joints[f"{side}_shoulder"] = shoulder
        joints[f"{side}_elbow"] = shoulder + reach / 2 + slack * (0.4 * sign * left - 0.9 * UP)
        joints[f"{side}_wrist"] = shoulder + reach
    return joints


def _is_unseen(
    room: SimulatedRoom, heads: Points, rng: np.random.Generator, noise: Noise
) -> NDArray:
    """Behind someone, or lost for a while, which befalls half of those seen from behind."""
    camera = room.camera
    pixels, depth = camera.project(heads), camera.depth(heads)
    apart = np.linalg.norm(pixels[:, :, None] - pixels[:, None], axis=-1)
    head_width = 0.16 * camera.focal_length / depth
    is_covered = ((apart < 0.7 * head_width[:, None]) & (depth[:, :, None] > depth[:, None])).any(2)
    faces_away = heading(room.facing) @ camera.axes[2] > 0.5
    lost_share = np.where(faces_away, 0.5, noise.lost_share)
    return is_covered | (ndtr(_drift(rng, depth.shape, seconds=8)) < lost_share)
