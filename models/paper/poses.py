"""The paper's view of a window: pixels from the speaker's nose, and zero for missing."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pipeline.base.skeleton import JOINT, JOINTS, TWIN, indices
from pipeline.inputs.example import Example

_TWINS = indices(*(TWIN[name] for name in JOINTS))


def speaker_view(
    example: Example, steps: int, slots: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The speaker's keypoints as (step, joint, x y), and everyone's positions as (slot, x y)."""
    positions = np.zeros((slots, 2), np.float32)
    window, speaker = example.window, example.sample.speaker
    if window is None:
        return np.zeros((steps, len(JOINTS), 2), np.float32), positions
    relative = _relative_as_authors if example.rules == "mmsi" else _relative
    keypoints = window.keypoints[speaker, :, :, :2]
    positions[: example.sample.players] = relative(window.positions, window.positions[speaker])
    return relative(keypoints, keypoints[:, JOINT["nose"], None]), positions


def _relative(points: NDArray[np.float32], origin: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.nan_to_num(points - origin)


def _relative_as_authors(
    points: NDArray[np.float32], origin: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Their zero means missing, so an absent speaker leaves the others in absolute pixels."""
    points = np.nan_to_num(points)
    return np.where(points == 0, points, points - np.nan_to_num(origin))


def mirror(keypoints: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
    """The scene in a mirror: x changes sign, and left and right joints change places."""
    flip = torch.tensor([-1.0, 1.0], device=keypoints.device)
    return keypoints[..., _TWINS, :] * flip, positions * flip
