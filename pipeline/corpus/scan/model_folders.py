"""The contents of the model folders that settings name, where DVC would see only their paths."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from pipeline.base.hashes import folder_hash
from pipeline.base.tables import TableFormat

MODEL_FOLDERS = TableFormat(
    "model folders", 1, pa.schema([("setting", pa.string()), ("hash", pa.string())])
)


def write_model_folders(path: Path, named: Mapping[str, Path]) -> None:
    """A setting keeps its earlier hash where its folder is on another machine, or is a Hub name."""
    earlier = MODEL_FOLDERS.rows(path) if path.is_file() else []
    hashes = {row["setting"]: row["hash"] for row in earlier if row["setting"] in named}
    hashes |= {setting: folder_hash(folder) for setting, folder in named.items() if folder.is_dir()}
    rows = [{"setting": setting, "hash": digest} for setting, digest in sorted(hashes.items())]
    MODEL_FOLDERS.write(path, rows)
