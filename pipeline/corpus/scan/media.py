"""What the pose stage must know of each game's video or pose file. No paths and no dates."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import pyarrow as pa

from pipeline.base.tables import TableFormat

MEDIA = TableFormat(
    "media",
    1,
    pa.schema(
        [
            ("game", pa.string()),
            ("kind", pa.string()),
            ("hash", pa.string()),
            ("pose_fps", pa.float64()),
            ("players", pa.int32()),
        ]
    ),
)


@dataclass(frozen=True)
class Media:
    game: str
    kind: Literal["video", "poses"]
    hash: str  # `content_hash` of the file
    pose_fps: float | None  # the rate of a pose file
    players: int


def write_media(path: Path, media: Sequence[Media]) -> None:
    MEDIA.write(path, [asdict(entry) for entry in media])


def read_media(path: Path) -> list[Media]:
    return [Media(**row) for row in MEDIA.rows(path)]
