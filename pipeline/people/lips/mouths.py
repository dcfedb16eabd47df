"""Measuring how each person's mouth moves in each stretch, once for each video."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.base.errors import InputError, notice
from pipeline.base.files import fingerprint, store_folder
from pipeline.base.hashes import remembered_hash
from pipeline.base.machine import Machine
from pipeline.base.progress import progress_bars
from pipeline.base.video.frames import frames_at
from pipeline.base.video.timeline import read_timeline
from pipeline.people.lips.mesh import Face, FaceMesh, face_crop
from pipeline.people.lips.sound import FRAMES, correlations, loudness_in
from pipeline.people.lips.stretches import SECONDS, SpeechSpan, choose_stretches
from pipeline.people.lips.table import (
    METHOD_VERSION,
    Mouth,
    OpenSound,
    Soundtrack,
    origin_of,
    read_mouths,
    write_mouths,
)
from pipeline.people.pose.picture import Crop, Picture
from pipeline.people.pose.tracks import Tracks

_FEWEST = 18  # frames of a stretch that must show a face
_LEAST_FPS = 6  # With fewer, syllables are lost, and a head that turns passes for a mouth.
_DRIFT = 0.06  # of a crop's side. A crop that followed every move would shake the mesh


def mouths_for(
    video: Path,
    tracks: Tracks,
    turns: Sequence[SpeechSpan],
    open_sound: OpenSound,
    machine: Machine,
) -> list[Mouth]:
    stretches = choose_stretches(turns, tracks.steps / tracks.fps)
    key = fingerprint(METHOD_VERSION, remembered_hash(video), origin_of(tracks), list(stretches))
    entry = store_folder("lips") / f"{key}.parquet"
    if not entry.is_file():
        timeline = read_timeline(video)
        if round(len(timeline.times) / timeline.duration, 1) < _LEAST_FPS:
            notice(f"{video}: under {_LEAST_FPS} frames a second, lips cannot show who speaks.")
            return []
        with ExitStack() as stack:
            try:
                sound = stack.enter_context(open_sound(video))
            except InputError as error:
                sound = None
                notice(f"{video}: {error.faults[0].cause}, so lips go by their movement alone.")
            mouths = _measure(video, sound, tracks, stretches, machine)
        write_mouths(entry, mouths, tracks)
    return [replace(mouth, speaker=stretches[mouth.start]) for mouth in read_mouths(entry)]


def _measure(
    video: Path,
    sound: Soundtrack | None,
    tracks: Tracks,
    stretches: Mapping[float, int],
    machine: Machine,
) -> list[Mouth]:
    if not stretches:
        return []
    mesh = FaceMesh(machine.pose_models)
    offsets = (np.arange(FRAMES) + 0.5) * SECONDS / FRAMES
    frames = frames_at(video, np.add.outer(list(stretches), offsets).ravel())
    mouths = []
    with progress_bars() as bars:
        for start, speaker in bars.track(stretches.items(), description="lips"):
            step = round((start + offsets[0]) * tracks.fps)
            rows = range(*np.searchsorted(tracks.step, [step, step + 1]))
            guesses = {row: crop for row in rows if (crop := face_crop(tracks.keypoints[row]))}
            faces = _follow_faces(mesh, map(Picture, islice(frames, FRAMES)), guesses)
            loudness = loudness_in(sound, start) if sound else None
            for row, seen in faces.items():
                if len(seen) >= _FEWEST:
                    signs = _signs(seen)
                    follows = () if loudness is None else correlations(signs, loudness)
                    mouths.append(Mouth(start, speaker, row, _movement(signs), follows))
    return mouths


def _follow_faces(
    mesh: FaceMesh, pictures: Iterable[Picture], guesses: Mapping[int, Crop]
) -> dict[int, dict[int, Face]]:
    """By row, and then by the frames that show the face."""
    faces: dict[int, dict[int, Face]] = {row: {} for row in guesses}
    crops: dict[int, Crop] = {}
    for number, picture in enumerate(pictures):
        for row, guess in guesses.items():
            may_suffice = len(faces[row]) + FRAMES - number >= _FEWEST
            if row not in crops and may_suffice and (face := mesh(picture, guess)):
                crops[row] = face.crop
            if (crop := crops.pop(row, None)) and (face := mesh(picture, crop)):
                faces[row][number] = face
                moved = np.abs(np.subtract(face.crop[:3], crop[:3])).max() > _DRIFT * crop.side
                crops[row] = face.crop if moved else crop
    return faces


def _signs(faces: Mapping[int, Face]) -> NDArray[np.float64]:
    """(gap, darkness or jaw; frame), with the frames that miss the face filled in."""
    seen = np.array([(face.gap, face.darkness, face.jaw) for face in faces.values()]).T
    return np.array([np.interp(range(FRAMES), list(faces), sign) for sign in seen])


def _movement(signs: NDArray[np.float64]) -> float:
    """The mean change in a tenth of a second, less the drift: a smile goes only one way.

    Gap and darkness must both change: the mesh shakes on a small face, and a hand darkens a mouth.
    """
    changes = np.diff(signs[:2, np.linspace(1, FRAMES - 2, 10).round().astype(int)])
    return math.sqrt((np.abs(changes).mean(axis=1) - np.abs(changes.mean(axis=1))).clip(0).prod())
