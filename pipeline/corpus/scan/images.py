"""The files that image features come from: videos, even beside a pose file, and MViT files."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from pipeline.base.tables import TableFormat
from pipeline.corpus.types import Corpus

Source = tuple[str, str]  # a game, and "video" or "mvit"

IMAGES = TableFormat(
    "images", 1, pa.schema([("game", pa.string()), ("kind", pa.string()), ("hash", pa.string())])
)
_FILE = "images.parquet"


def image_sources(corpus: Corpus) -> dict[Source, Path]:
    """Those on this machine."""
    mvit = {
        game.name: corpus.part_of(game).root / "mvit" / f"{game.name}.npy" for game in corpus.games
    }
    return {(game, "video"): path for game, path in corpus.videos.items()} | {
        (game, "mvit"): path for game, path in mvit.items() if path.is_file()
    }


def write_images(folder: Path, hashes: Mapping[Source, str]) -> None:
    rows = [{"game": game, "kind": kind, "hash": it} for (game, kind), it in sorted(hashes.items())]
    IMAGES.write(folder / _FILE, rows)


def read_images(folder: Path) -> dict[Source, str]:
    """Content hashes; none before the first scan."""
    rows = IMAGES.rows(folder / _FILE) if (folder / _FILE).is_file() else []
    return {(row["game"], row["kind"]): row["hash"] for row in rows}
