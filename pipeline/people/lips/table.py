"""How each person's mouth moves in each stretch, as it is stored."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.base.files import fingerprint
from pipeline.base.tables import TableFormat
from pipeline.people.lips.stretches import SpeechSpan, speakers_at
from pipeline.people.pose.tracks import Tracks

METHOD_VERSION = 2  # raise it when the same video, poses and stretches give other mouths
OFFSET_STEP = 0.02  # seconds. An error of 0.08 s hides the likeness of lips and sound
OFFSETS = np.arange(-15, 16) * OFFSET_STEP  # by which the sound may be later than the picture
MOUTHS = TableFormat(
    "mouths",
    2,
    pa.schema(
        [
            ("start", pa.float64()),
            ("speaker", pa.int16()),
            ("row", pa.int32()),
            ("movement", pa.float64()),
            ("follows", pa.list_(pa.float64())),  # not in version 1
        ]
    ),
)


@dataclass(frozen=True)
class Mouth:
    """One person's mouth in one stretch."""

    start: float  # seconds into the video
    speaker: int  # the Player# who speaks then, whoever this person is
    row: int  # the person, in the game's `Tracks`
    movement: float  # how much it opens and shuts, which is all that a silent video gives
    follows: Sequence[float] = ()  # its correlation with the sound, at each of OFFSETS


class Soundtrack(Protocol):
    def between(self, start: float, end: float) -> NDArray[np.float32]: ...


OpenSound = Callable[[Path], AbstractContextManager[Soundtrack]]  # on the clock of the video


def write_mouths(path: Path, mouths: Iterable[Mouth], tracks: Tracks) -> None:
    MOUTHS.write(path, [asdict(mouth) for mouth in mouths], {"origin": origin_of(tracks)})


def read_mouths(path: Path) -> list[Mouth]:
    """Empty for a game that has no table."""
    rows = MOUTHS.rows(path) if path.exists() else []
    return [Mouth(follows=tuple(row.pop("follows", ())), **row) for row in rows]


def kept_mouths(path: Path, tracks: Tracks, turns: Sequence[SpeechSpan]) -> list[Mouth]:
    """What a table from another machine says under today's transcript; nothing if it is stale."""
    if not path.is_file() or MOUTHS.facts(path)["origin"] != origin_of(tracks):
        return []
    mouths = read_mouths(path)
    starts = sorted({mouth.start for mouth in mouths})
    speakers = speakers_at(starts, turns, tracks.steps / tracks.fps)
    return [replace(one, speaker=speakers[one.start]) for one in mouths if one.start in speakers]


def origin_of(tracks: Tracks) -> str:
    """It leaves out METHOD_VERSION, so an older table still serves where the video is away."""
    poses = hashlib.sha256(tracks.step.tobytes() + np.nan_to_num(tracks.keypoints).tobytes())
    return fingerprint(1, tracks.fps, poses.hexdigest())
