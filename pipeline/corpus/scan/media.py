"""What the pose stage must know of each game's video or pose file. No paths and no dates."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import pyarrow as pa

from pipeline.base.tables import TableFormat

MEDIA_FILE = "media.parquet"
MEDIA = TableFormat(
    "media",
    2,
    pa.schema(
        [
            ("game", pa.string()),
            ("kind", pa.string()),
            ("hash", pa.string()),
            ("pose_fps", pa.float64()),
            ("players", pa.int32()),
            ("video_hash", pa.string()),  # since version 2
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
    video_hash: str | None = None  # of the video beside a pose file, which gives colours


def write_media(path: Path, media: Sequence[Media]) -> None:
    MEDIA.write(path, [asdict(entry) for entry in media])


def read_media(path: Path) -> list[Media]:
    return [Media(**row) for row in MEDIA.rows(path)]
