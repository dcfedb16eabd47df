"""The joints of a simulated figure that faces the camera."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pipeline.base.skeleton import JOINT, JOINTS

Points = NDArray[np.float64]  # (..., x y)

# Lengths are in head widths, from the head's centre. Someone's left is on the right of the screen.
SHOULDER = (0.9, 1.15)
_SIDES = (("left", 1), ("right", -1))
_FIXED = {"shoulder": SHOULDER, "hip": (0.52, 3.6), "knee": (0.58, 5.2), "ankle": (0.6, 6.7)}
_ARM = 2.6
_HANGING = (0.24, 0.94)


def figure_keypoints(
    head: ArrayLike, size: float, look: ArrayLike = (0, 0), point: ArrayLike = (0, 0)
) -> Points:
    """Keypoints (..., joint, x y) in pixels; the leading axes are those of the arguments.

    `head` is the head's centre and `size` its width, in pixels; the figure is 7.5 sizes tall.
    `look` turns the face rightwards and downwards on screen, each from -1 to 1.
    `point` is where a hand reaches from its shoulder, in arm lengths: (1, 0) is a straight arm
    to the right of the screen, and with (0, 0) both arms hang.
    """
    head, look, point = np.broadcast_arrays(*(np.asarray(a, float) for a in (head, look, point)))
    joints = {"nose": (0, 0.1) + look * (0.3, 0.16)}
    for side, sign in _SIDES:
        joints[f"{side}_eye"] = (0.19 * sign, -0.1) + look * (0.19, 0.12)
        joints[f"{side}_ear"] = (0.5 * sign, 0) - look * (0.03, 0)
        for part, (x, y) in _FIXED.items():
            joints[f"{side}_{part}"] = np.broadcast_to((x * sign, y), head.shape)
        elbow, wrist = _arm(point, sign)
        joints[f"{side}_elbow"] = joints[f"{side}_shoulder"] + elbow
        joints[f"{side}_wrist"] = joints[f"{side}_shoulder"] + wrist
    return head[..., None, :] + size * np.stack([joints[name] for name in JOINTS], axis=-2)


def head_of(keypoints: Points) -> tuple[Points, float]:
    """The centre and width of one figure's head."""
    left, right = keypoints[JOINT["left_ear"]], keypoints[JOINT["right_ear"]]
    return (left + right) / 2, float(np.linalg.norm(left - right))


def _arm(point: Points, sign: int) -> tuple[Points, Points]:
    """The elbow and wrist from the shoulder. The arm on the side of `point` rises to it."""
    length = np.linalg.norm(point, axis=-1, keepdims=True)
    raised = np.clip(length / 0.5, 0, 1) * (point[..., :1] * sign > 0)
    aim = point * np.clip(length, 0.5, 1) / np.maximum(length, 1e-9)
    wrist = raised * aim + (1 - raised) * np.multiply(_HANGING, (sign, 1))
    slack = np.sqrt(np.clip(1 - (wrist**2).sum(axis=-1, keepdims=True), 0, 1))
    elbow = wrist / 2 + slack * (0.06 * sign, 0.3)
    return _ARM * elbow, _ARM * wrist
