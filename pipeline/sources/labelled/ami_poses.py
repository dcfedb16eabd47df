"""Synthetic keypoints for an AMI meeting, from its labels of gaze and pointing alone."""

import gzip
import json
import math
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.sources.labelled.ami_files import Meeting, Span
from pipeline.sources.simulated.figures import FPS, Noise, figures
from pipeline.sources.simulated.room import LAYOUTS, Points, SimulatedRoom, draw_room

_PLACES = ("table", "slide-screen", "whiteboard")
_POINTED_PLACES = {"laptop": "table", "document": "table", "slide": "slide-screen"}
_NO_TARGET = -1


def simulate_keypoints(meeting: Meeting, seed: int) -> NDArray[np.float32]:
    """(step, player, joint, x y confidence) at `FPS`, NaN where missing. A room keeps its seats."""
    rng = np.random.default_rng([seed, zlib.crc32(meeting.name.encode())])
    room = draw_room(len(meeting.roles), str(rng.choice(list(LAYOUTS))), rng)
    looks, points = (targets_in(room, meeting, spans) for spans in (meeting.gazes, meeting.points))
    return figures(room, looks, points, rng, Noise())


def targets_in(room: SimulatedRoom, meeting: Meeting, spans: Iterable[Span]) -> Points:
    """(step, player, x y z) of what each looks or points at in this room; NaN for nothing."""
    nowhere = np.full(3, np.nan)
    by_player = np.array(
        [[*room.heads, spot, room.screen, room.whiteboard, nowhere] for spot in room.table_spots]
    )
    return by_player[np.arange(len(by_player)), target_numbers(meeting, spans)]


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


def target_numbers(meeting: Meeting, spans: Iterable[Span]) -> NDArray[np.int_]:
    """(step, player): the number of a player, or of one of `_PLACES` after them."""
    steps = math.ceil(max(gaze.end for gaze in meeting.gazes) * FPS)
    numbers = {name: number for number, name in enumerate((*meeting.roles, *_PLACES))}
    targets = np.full((steps, len(meeting.roles)), _NO_TARGET)
    for span in spans:
        if span.target != span.role:
            during = slice(math.ceil(span.start * FPS), math.ceil(span.end * FPS))
            target = _POINTED_PLACES.get(span.target, span.target)
            targets[during, numbers[span.role]] = numbers.get(target, _NO_TARGET)
    return targets
