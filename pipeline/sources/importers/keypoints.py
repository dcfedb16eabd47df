"""The authors' keypoint files to AlphaPose results whose IDs are the players."""

import gzip
import json
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.base.errors import refuse
from pipeline.base.skeleton import JOINTS
from pipeline.sources.importers.pickled import read_pickled_array

FPS = 5.0
_VALUES = 3 * len(JOINTS)


def convert_keypoints(source: Path, target: Path, players: int) -> int:
    """Returns the number of frames."""
    frames = read_pickled_array(source)
    if not frames:
        raise refuse(source, "it has no frames", "Download it again.")
    entries: list[dict[str, Any]] = []
    for number, frame in enumerate(frames):
        try:
            poses = _poses(frame, players)
        except (TypeError, ValueError, KeyError, OverflowError) as error:
            cause = f"frame {number} is not a list of people with idx and keypoints ({error!s:.80})"
            raise refuse(source, cause, "Download it again.") from None
        image = {"image_id": f"{number}.jpg"}
        entries += [image | {"idx": idx, "keypoints": pose} for idx, pose in poses.items()]
        if not poses and number == len(frames) - 1:
            # Windows are clamped to the last frame, even an empty one, so the length must be kept.
            entries.append(image | {"keypoints": []})
    target.parent.mkdir(exist_ok=True)
    text = json.dumps(entries, separators=(",", ":"))
    target.write_bytes(gzip.compress(text.encode(), 1, mtime=0))
    return len(frames)


def _poses(frame: Any, players: int) -> dict[int, list[float]]:
    """As in the authors' loader, the last entry for a player counts, and all zeros is nobody."""
    if not isinstance(frame, list | tuple):
        raise TypeError(f"it is a {type(frame).__name__}")
    found = {}
    for person in frame:
        idx, values = person["idx"], person["keypoints"]
        if not isinstance(idx, int | float) or idx != int(idx) or idx < 0:
            raise ValueError("an idx is not a whole number from 0")
        if idx < players:
            found[int(idx)] = _joints(values)
    return {idx: pose.ravel().tolist() for idx, pose in sorted(found.items()) if pose[:, :2].any()}


def _joints(values: Any) -> np.ndarray:
    if len(values) < _VALUES or len(values) % 3:
        raise ValueError(f"{len(values)} values are not x, y and confidence of 17 joints or more")
    if not all(isinstance(value, float | Real) for value in values[:_VALUES]):
        raise TypeError("a keypoint is not a number")
    joints = np.array(values[:_VALUES], float).reshape(-1, 3)
    if not np.isfinite(joints).all():
        raise ValueError("a keypoint is not finite")
    return joints
