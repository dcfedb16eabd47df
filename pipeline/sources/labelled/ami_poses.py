"""Synthetic keypoints for an AMI meeting, from its labels of gaze and pointing alone."""

import gzip
import json
import math
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.sources.labelled.ami_files import Meeting, Span
from pipeline.sources.simulated.figures import FPS, Noise, figures
from pipeline.sources.simulated.room import LAYOUTS, Points, SimulatedRoom, draw_room

# A new seating and camera this often give a model many to learn from, with no copy of the talk.
SEATING_SECONDS = 60.0
_PLACES = ("table", "slide-screen", "whiteboard")
_POINTED_PLACES = {"laptop": "table", "document": "table", "slide": "slide-screen"}
_NO_TARGET = -1


def simulate_keypoints(
    meeting: Meeting,
    seed: int,
    *,
    layouts: Sequence[str] = tuple(LAYOUTS),
    seating_seconds: float = SEATING_SECONDS,
    noise: Noise = Noise(),  # noqa: B008 (it is frozen)
) -> NDArray[np.float32]:
    """(step, player, joint, x y confidence) at `FPS`, NaN where missing."""
    rng = np.random.default_rng([seed, zlib.crc32(meeting.name.encode())])
    steps = math.ceil(max(gaze.end for gaze in meeting.gazes) * FPS)
    looks, points = (_targets(meeting, spans, steps) for spans in (meeting.gazes, meeting.points))
    stretches = []
    seating_steps = round(min(seating_seconds * FPS, steps))
    for first in range(0, steps, seating_steps):
        room = draw_room(len(meeting.roles), layouts[int(rng.integers(len(layouts)))], rng)
        stretch = slice(first, first + seating_steps)
        looked_at, pointed_at = _positions(room, looks[stretch]), _positions(room, points[stretch])
        stretches.append(figures(room, looked_at, pointed_at, rng, noise))
    return np.concatenate(stretches)


def write_pose_file(path: Path, keypoints: NDArray[np.float32]) -> None:
    """As AlphaPose's results, with Player# for IDs. The same keypoints give the same bytes."""
    values = np.nan_to_num(keypoints.astype(float)).round(1).reshape(*keypoints.shape[:2], -1)
    entries = [
        {"image_id": step, "idx": player, "keypoints": values[step, player].tolist()}
        for step, player in np.argwhere(values.any(-1)).tolist()
    ]
    text = json.dumps(entries, separators=(",", ":"))
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(text.encode(), compresslevel=3, mtime=0))


def _targets(meeting: Meeting, spans: Iterable[Span], steps: int) -> NDArray[np.int_]:
    """(step, player): the number of a player, or of one of `_PLACES` after them."""
    numbers = {name: number for number, name in enumerate((*meeting.roles, *_PLACES))}
    targets = np.full((steps, len(meeting.roles)), _NO_TARGET)
    for span in spans:
        if span.target != span.role:
            during = slice(math.ceil(span.start * FPS), math.ceil(span.end * FPS))
            target = _POINTED_PLACES.get(span.target, span.target)
            targets[during, numbers[span.role]] = numbers.get(target, _NO_TARGET)
    return targets


def _positions(room: SimulatedRoom, targets: NDArray[np.int_]) -> Points:
    """(step, player, x y z) of each target in this room."""
    nowhere = np.full(3, np.nan)
    by_player = np.array(
        [[*room.heads, spot, room.screen, room.whiteboard, nowhere] for spot in room.table_spots]
    )
    return by_player[np.arange(len(by_player)), targets]
