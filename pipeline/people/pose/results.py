"""Reading AlphaPose's results files."""

import math
import re
from array import array
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.base.errors import Fault, refuse
from pipeline.base.skeleton import JOINTS
from pipeline.corpus.folders import pose_game
from pipeline.people.pose.geometry import bounding_boxes
from pipeline.people.pose.json_list import JsonList, NotAListError
from pipeline.people.pose.linking import link_untracked
from pipeline.people.pose.tracks import UNTRACKED, Tracks

MAX_STEPS = 10_000_000
MAX_PEOPLE_IN_A_FRAME = 500  # everyone in a frame is compared with everyone in the next
ALWAYS_ALLOWED = 1_000_000  # frames × players: 200 MB of keypoints, or 2 hours of four at 30 fps
MOST_PER_DETECTION = 50  # frames × players, past that
_BODY_POINTS = (17, 26, 133, 136)  # all of these start with COCO's 17
_VALUES = len(JOINTS) * 3
_FRAME_NAME = re.compile(r"(.*?)(?<!\d)(\d{1,30})(\D*?)(\.[A-Za-z]\w*)?", re.ASCII | re.DOTALL)
_RUN_AGAIN = "Run AlphaPose again with --pose_track and without --format."


def is_results_file(path: Path) -> bool:
    return pose_game(path) is not None


def read_results(path: Path, fps: float) -> Tracks:
    """The file's own IDs are kept; people without one are followed from frame to frame."""
    entries, rows = JsonList(path), _Rows()
    try:
        for number, entry in enumerate(entries, 1):
            try:
                rows.add(entry)
            except _BadEntryError as error:
                cause, fix = error.args
                raise refuse(path, f"entry {number} {cause}", fix, entries.line) from None
    except NotAListError as error:
        cause, fix = "this is not AlphaPose's list of results", _RUN_AGAIN
        if re.search(r'"(people|bodies)"\s*:', error.start):
            cause = "this is in OpenPose's format (--format open or cmu), which has no track IDs"
        elif re.match(r'\{\s*"[^"]*\d[^"]*"\s*:\s*\[\s*\{[^{}]*"keypoints"', error.start):
            cause = "this is in PoseFlow's layout, with a list for each image"
            fix = "Give the alphapose-results.json that PoseFlow read; whom follows people itself."
        raise refuse(path, cause, fix) from None
    tracks = rows.tracks(fps)
    steps, people = np.unique(tracks.step, return_counts=True)
    if people.max(initial=0) > MAX_PEOPLE_IN_A_FRAME:
        cause = (
            f"frame {steps[people.argmax()]} has {people.max():,} people, and whom takes up to "
            f"{MAX_PEOPLE_IN_A_FRAME}"
        )
        raise refuse(path, cause, "Check that image_id gives each frame its own number.")
    return link_untracked(tracks)


def emptiness_fault(
    source: Path | str, step: NDArray, steps: int, fps: float, players: int
) -> Fault | None:
    """The fault of a file with too few detections. `step` has the frame of each, in order.

    Later stages hold a pose for each player at each frame, seen or not. This limit keeps their
    memory in proportion to the size of the file.
    """
    if steps * players <= max(ALWAYS_ALLOWED, MOST_PER_DETECTION * len(step)):
        return None
    bounds = np.concatenate([[-1], step, [steps]])
    gap = int(np.diff(bounds).argmax())
    cause = (
        f"it spans {steps:,} frames ({steps / fps / 3600:.1f} hours) with only {len(step):,} "
        f"detections, and has nobody from frame {bounds[gap] + 1:,} to {bounds[gap + 1] - 1:,}. "
        f"Past {ALWAYS_ALLOWED:,} frames × players, whom needs a detection for "
        f"one in {MOST_PER_DETECTION} of them"
    )
    fix = "Number the frames from 0 and remove stray entries, or split the recording."
    return Fault(source, cause, fix)


class _BadEntryError(Exception):
    """Its arguments are the cause and the fix."""


class _Rows:
    def __init__(self) -> None:
        self._step, self._track = array("i"), array("i")
        self._box, self._keypoints = array("f"), array("f")
        self._steps = 0
        self._first_name: tuple[object, str] | None = None

    def add(self, entry: Any) -> None:
        if not isinstance(entry, dict) or "image_id" not in entry or "keypoints" not in entry:
            raise _BadEntryError("lacks image_id or keypoints", _RUN_AGAIN)
        step = self._step_of(entry["image_id"])
        self._steps = max(self._steps, step + 1)
        points = entry["keypoints"]
        if points == []:
            return
        if not isinstance(points, list) or len(points) / 3 not in _BODY_POINTS:
            count = f"{len(points) / 3:g}" if isinstance(points, list) else "no list of"
            cause = f"has {count} keypoints; a body has 17, 26, 133 or 136, each x, y, confidence"
            raise _BadEntryError(cause, "Run AlphaPose with a COCO or Halpe body model.")
        box = entry.get("box") or [None] * 4
        if not isinstance(box, list) or len(box) != 4:
            raise _BadEntryError("has a box that is not x, y, width, height", _RUN_AGAIN)
        self._keypoints.extend(_numbers(points[:_VALUES], "keypoints"))
        self._box.extend(_numbers(box, "box"))
        self._step.append(step)
        self._track.append(_track_id(entry.get("idx")))

    def _step_of(self, image_id: object) -> int:
        fix = "Name the images of one video by frame number, as in 31.jpg."
        whole = isinstance(image_id, float) and image_id.is_integer()
        parts = _split_name(f"{image_id:.0f}" if whole else str(image_id))
        if parts is None or parts[1] >= MAX_STEPS or not isinstance(image_id, str | int | float):
            cause = f"has image_id {image_id!r:.80}, with no frame number below {MAX_STEPS:,}"
            raise _BadEntryError(cause, fix)
        pattern, step = parts
        self._first_name = self._first_name or (image_id, pattern)
        if pattern != self._first_name[1]:
            cause = f"has image_id {image_id!r:.80}, not in sequence with {self._first_name[0]!r}"
            raise _BadEntryError(cause, fix)
        return step

    def tracks(self, fps: float) -> Tracks:
        keypoints = np.frombuffer(self._keypoints, np.float32).reshape(-1, len(JOINTS), 3)
        # Some tools write a missing joint as 0, 0, 0.
        keypoints[~np.isfinite(keypoints).all(-1) | ~keypoints.any(-1)] = np.nan
        step = np.frombuffer(self._step, np.int32)
        rows = np.flatnonzero(np.isfinite(keypoints).any((1, 2)))
        rows = rows[np.argsort(step[rows], kind="stable")]
        step, keypoints = step[rows], keypoints[rows]
        box = np.frombuffer(self._box, np.float32).reshape(-1, 4)[rows]
        boxless = ~(np.isfinite(box).all(1) & (box[:, 2:] > 0).all(1))
        box[boxless] = bounding_boxes(keypoints[boxless])
        track = _one_per_step(np.frombuffer(self._track, np.int32)[rows], step, keypoints)
        return Tracks(float(fps), self._steps, step, track, box, keypoints)


@lru_cache(maxsize=64)
def _split_name(name: str) -> tuple[str, int] | None:
    """What surrounds the frame number, and the number."""
    match = _FRAME_NAME.fullmatch(name.strip()) if len(name) < 1000 else None
    if match is None or re.fullmatch(r"-|-?\d+\.", match[1]):
        return None
    return f"{match[1]}#{match[3]}", int(match[2])


def _numbers(values: list[Any], field: str) -> array:
    try:
        known = [math.nan if v is None else v for v in values] if None in values else values
        return array("f", known)
    except (TypeError, OverflowError):
        raise _BadEntryError(f"has something other than numbers in {field}", _RUN_AGAIN) from None


def _track_id(idx: object) -> int:
    """Without --pose_track, AlphaPose writes lists of zeros or nothing."""
    if idx is None or isinstance(idx, list):
        return UNTRACKED
    if isinstance(idx, str) and re.fullmatch(r"\d{1,9}", idx, re.ASCII):
        return int(idx)
    if isinstance(idx, int | float) and UNTRACKED <= idx < 2**30 and idx == int(idx):
        return int(idx)
    raise _BadEntryError(f"has idx {idx!r:.80}, which is not a track ID", _RUN_AGAIN)


def _one_per_step(track: NDArray, step: NDArray, keypoints: NDArray) -> NDArray[np.int32]:
    """Where people in one frame share an ID, the clearest keeps it."""
    order = np.lexsort((-np.nansum(keypoints[..., 2], 1), track, step))
    repeats = order[1:][(np.diff(step[order]) == 0) & (np.diff(track[order]) == 0)]
    if len(repeats) and not track.any():  # a placeholder, not an identity
        return np.full_like(track, UNTRACKED)
    track[repeats] = UNTRACKED
    return track
