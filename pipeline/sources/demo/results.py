"""A simulated game as AlphaPose would have reported it."""

from typing import Any

import numpy as np

from pipeline.base.skeleton import JOINT
from pipeline.sources.demo.draw import FRAME_SIZE
from pipeline.sources.demo.scene import Scene

_JITTER = 0.8  # pixels
_BOX_MARGIN = 25


def alphapose_results(scene: Scene, rng: np.random.Generator) -> list[dict[str, Any]]:
    """Track IDs are in no order, and whoever comes back has a new one."""
    frames, players, joints, _ = scene.keypoints.shape
    points = scene.keypoints + rng.normal(0, _JITTER, scene.keypoints.shape)
    confidence = rng.uniform(0.8, 0.95, (frames, players, joints, 1)).round(2)
    flat = np.concatenate([points.round(1), confidence], axis=-1).reshape(frames, players, -1)
    corner = points.min(axis=2) - _BOX_MARGIN
    boxes = np.concatenate([corner, points.max(axis=2) + _BOX_MARGIN - corner], axis=-1).round(1)

    ids = np.tile(rng.permutation(players) + 1, (frames, 1))
    halfway = (scene.absence.start + scene.absence.end) / 2
    ids[round(halfway * scene.fps) :, scene.absence.player] = players + 1
    nose_x = scene.keypoints[:, :, JOINT["nose"], 0]
    return [
        {
            "image_id": f"{frame}.jpg",
            "category_id": 1,
            "keypoints": flat[frame, player].tolist(),
            "score": 3.0,
            "box": boxes[frame, player].tolist(),
            "idx": int(ids[frame, player]),
        }
        for frame, player in np.argwhere((nose_x > 0) & (nose_x < FRAME_SIZE[0]))
    ]
