"""How much each person's mouth moves in each stretch, as it is stored."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from pipeline.base.files import fingerprint
from pipeline.base.tables import TableFormat
from pipeline.people.lips.stretches import SpeechSpan, speakers_at
from pipeline.people.pose.tracks import Tracks

METHOD_VERSION = 1  # raise it when the same video, poses and stretches give other movements
MOUTHS = TableFormat(
    "mouths",
    1,
    pa.schema(
        [
            ("start", pa.float64()),
            ("speaker", pa.int16()),
            ("row", pa.int32()),
            ("movement", pa.float64()),
        ]
    ),
)


@dataclass(frozen=True)
class Mouth:
    """One person's mouth in one stretch."""

    start: float  # seconds into the video
    speaker: int  # the Player# who speaks then, whoever this person is
    row: int  # the person, in the game's `Tracks`
    movement: float  # see `movement_of`


def write_mouths(path: Path, mouths: Iterable[Mouth], tracks: Tracks) -> None:
    MOUTHS.write(path, [asdict(mouth) for mouth in mouths], {"origin": origin_of(tracks)})


def read_mouths(path: Path) -> list[Mouth]:
    """Empty for a game that has no table."""
    return [Mouth(**row) for row in MOUTHS.rows(path)] if path.exists() else []


def kept_mouths(path: Path, tracks: Tracks, turns: Sequence[SpeechSpan]) -> list[Mouth] | None:
    """What a table from another machine says under today's transcript; None if it is stale."""
    if not path.is_file() or MOUTHS.facts(path)["origin"] != origin_of(tracks):
        return None
    mouths = read_mouths(path)
    starts = sorted({mouth.start for mouth in mouths})
    speakers = speakers_at(starts, turns, tracks.steps / tracks.fps)
    return [replace(one, speaker=speakers[one.start]) for one in mouths if one.start in speakers]


def origin_of(tracks: Tracks) -> str:
    poses = hashlib.sha256(tracks.step.tobytes() + np.nan_to_num(tracks.keypoints).tobytes())
    return fingerprint(METHOD_VERSION, tracks.fps, poses.hexdigest())
