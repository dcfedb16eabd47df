"""Measuring how much each person's mouth moves in each stretch, once for each video."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from pipeline.base.files import fingerprint, store_folder
from pipeline.base.hashes import remembered_hash
from pipeline.base.machine import Machine
from pipeline.base.progress import progress_bars
from pipeline.base.video.frames import Image, frames_at
from pipeline.people.lips.mesh import Face, FaceMesh, face_crop
from pipeline.people.lips.stretches import SECONDS, SpeechSpan, choose_stretches
from pipeline.people.lips.table import Mouth, origin_of, read_mouths, write_mouths
from pipeline.people.pose.picture import Crop, Picture
from pipeline.people.pose.tracks import Tracks

_FRAMES = 10  # of a stretch: over twice the rate of syllables
_FEWEST_FRAMES = 7  # with a face, for a movement to count
_DRIFT = 0.06  # of a crop's side. A crop that followed every move would shake the mesh


def mouths_for(
    video: Path, tracks: Tracks, turns: Sequence[SpeechSpan], machine: Machine
) -> list[Mouth]:
    stretches = choose_stretches(turns, tracks.steps / tracks.fps)
    key = fingerprint(remembered_hash(video), origin_of(tracks), list(stretches))
    entry = store_folder("lips") / f"{key}.parquet"
    if not entry.is_file():
        mouths = measure_mouths(partial(frames_at, video), tracks, stretches, machine)
        write_mouths(entry, mouths, tracks)
    return [replace(mouth, speaker=stretches[mouth.start]) for mouth in read_mouths(entry)]


def measure_mouths(
    images_at: Callable[[Iterable[float]], Iterator[Image]],
    tracks: Tracks,
    stretches: Mapping[float, int],
    machine: Machine,
) -> list[Mouth]:
    if not stretches:
        return []
    mesh = FaceMesh(machine.pose_models)
    offsets = (np.arange(_FRAMES) + 0.5) * SECONDS / _FRAMES
    frames = images_at(np.add.outer(list(stretches), offsets).ravel())
    mouths = []
    with progress_bars() as bars:
        for start, speaker in bars.track(stretches.items(), description="lips"):
            step = round((start + offsets[0]) * tracks.fps)
            rows = range(*np.searchsorted(tracks.step, [step, step + 1]))
            guesses = {row: crop for row in rows if (crop := face_crop(tracks.keypoints[row]))}
            faces = _follow_faces(mesh, map(Picture, islice(frames, _FRAMES)), guesses)
            mouths += [
                Mouth(start, speaker, row, movement_of(seen))
                for row, seen in faces.items()
                if len(seen) >= _FEWEST_FRAMES
            ]
    return mouths


def _follow_faces(
    mesh: FaceMesh, pictures: Iterable[Picture], guesses: Mapping[int, Crop]
) -> dict[int, list[Face]]:
    """By row, in the frames that show the face."""
    faces: dict[int, list[Face]] = {row: [] for row in guesses}
    crops: dict[int, Crop] = {}
    for number, picture in enumerate(pictures):
        for row, guess in guesses.items():
            may_suffice = len(faces[row]) + _FRAMES - number >= _FEWEST_FRAMES
            if row not in crops and may_suffice and (face := mesh(picture, guess)):
                crops[row] = face.crop
            if (crop := crops.pop(row, None)) and (face := mesh(picture, crop)):
                faces[row].append(face)
                moved = np.abs(np.subtract(face.crop[:3], crop[:3])).max() > _DRIFT * crop.side
                crops[row] = face.crop if moved else crop
    return faces


def movement_of(faces: Sequence[Face]) -> float:
    """Both signs must change: the mesh's lips shake on a small face, and a hand darkens a mouth."""
    gap = _back_and_forth([face.gap for face in faces])
    darkness = _back_and_forth([face.darkness for face in faces])
    return math.sqrt(gap * darkness)


def _back_and_forth(values: Sequence[float]) -> float:
    """The mean change from frame to frame, less the drift: a smile goes only one way."""
    changes = np.diff(values)
    return max(0.0, float(np.abs(changes).mean() - abs(changes.mean())))
