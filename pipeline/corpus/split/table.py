from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from pipeline.base.tables import TableFormat

SPLIT = TableFormat("split", 1, pa.schema([("game", pa.string()), ("split", pa.string())]))


def write_splits(path: Path, splits: Mapping[str, str]) -> None:
    SPLIT.write(path, {"game": list(splits), "split": list(splits.values())})


def read_splits(path: Path) -> dict[str, str]:
    return {row["game"]: row["split"] for row in SPLIT.rows(path)}
