"""Composed videos: four real heads of Pointing'04 side by side, turned as AMI's gaze labels say."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import DATA
from pipeline.base.skeleton import JOINTS
from pipeline.base.video.writer import write_video
from pipeline.people.pose.builtin.video import track_video
from pipeline.sources.labelled.ami_files import Meeting
from pipeline.sources.labelled.ami_poses import targets_in
from pipeline.sources.simulated.figures import FPS
from pipeline.sources.simulated.room import draw_room

TILE = 256, 192
TILTS, PANS = np.arange(-30, 31, 15), np.arange(-90, 91, 15)
_TURN_SHARE, _NOISE = 0.65, 5  # of the way from the chair's direction to the target; degrees


@cache
def heads() -> np.ndarray:
    """(head, tilt, pan, y, x, colour). Each of the ten people has two heads, next to each other."""
    found = {}
    with zipfile.ZipFile(DATA / "faces" / "pointing04.zip") as archive:
        for name in archive.namelist():
            if match := re.search(r"person(\d{3})\d\d([+-]\d+)([+-]\d+)\.jpg", name):
                image = cv2.imdecode(
                    np.frombuffer(archive.read(name), np.uint8), cv2.IMREAD_COLOR_RGB
                )
                found[*map(int, match.groups())] = cv2.resize(
                    image, TILE, interpolation=cv2.INTER_AREA
                )
    return np.array([found[key] for key in sorted(found)]).reshape(
        -1, len(TILTS), len(PANS), *TILE[::-1], 3
    )


def directions(meeting: Meeting, layout: str, rng: np.random.Generator) -> np.ndarray:
    """(step, player, tilt or pan), as places in TILTS and PANS.

    One camera sees them all. A head that is turned away from it shows its profile, as the
    database has no more.
    """
    room = draw_room(len(meeting.roles), layout, rng)
    sight = targets_in(room, meeting, meeting.gazes) - room.heads
    turn = _wrapped(np.arctan2(sight[..., 1], sight[..., 0]) - room.facing)
    to_camera = room.camera.position - room.heads
    chair = _wrapped(room.facing - np.arctan2(to_camera[:, 1], to_camera[:, 0]))
    pitch = np.arctan2(sight[..., 2], np.hypot(sight[..., 0], sight[..., 1]))
    angles = _TURN_SHARE * np.nan_to_num(pitch), -chair - _TURN_SHARE * np.nan_to_num(turn)
    degrees = np.degrees(angles) + rng.normal(0, _NOISE, (2, *turn.shape))
    nearest = (
        np.abs(a[..., None] - b).argmin(-1) for a, b in zip(degrees, (TILTS, PANS), strict=True)
    )
    return np.stack(list(nearest), -1)


def _wrapped(radians: np.ndarray) -> np.ndarray:
    return (radians + np.pi) % (2 * np.pi) - np.pi


def frames(cast: Sequence[int], turned: np.ndarray) -> Iterator[np.ndarray]:
    return (np.hstack(heads()[cast, *step.T]) for step in turned)


def joints_of_heads(folder: Path) -> np.ndarray:
    """(head, tilt, pan, joint, x y confidence), as whom tracks each in a video of its own."""
    if (stored := folder / "joints.npy").exists():
        return np.load(stored)
    sweep = [
        (tilt, pan if tilt % 2 else len(PANS) - 1 - pan)
        for tilt in (2, 1, 0, 3, 4)
        for pan in range(len(PANS))
    ]
    order = np.array([(2, 6), (2, 8), (2, 10), *sweep])
    joints = np.full((len(heads()), len(TILTS), len(PANS), len(JOINTS), 3), np.nan, np.float32)
    for head in range(len(heads())):
        write_video(video := folder / "sweep.mp4", frames([head], order[:, None]), FPS)
        tracks = track_video(video, 1, FPS, None, 1, lambda _: None)[0]
        joints[head, *order[tracks.step].T] = tracks.keypoints
    np.save(stored, joints)
    return joints
