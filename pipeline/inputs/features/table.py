"""Image features as Parquet: a table per game for a study, and one per source in the store."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.base.tables import TableFormat
from pipeline.inputs.features.shots import Shot
from pipeline.talk.samples.types import Question

Vector = NDArray[np.float32]
Vectors = dict[Shot, Vector | None]

_VECTORS = [("shot", pa.list_(pa.float64())), ("vector", pa.large_list(pa.float32()))]
SHOTS = TableFormat("shots", 1, pa.schema(_VECTORS))
# A row per line and step, in order; null where a step has no shot, or its shot shows nothing.
FEATURES = TableFormat("features", 1, pa.schema([("line", pa.int32()), *_VECTORS]))


def write_vectors(path: Path, vectors: Vectors) -> None:
    SHOTS.write(path, {"shot": list(vectors), "vector": list(vectors.values())})


def read_vectors(kind: TableFormat, path: Path) -> Vectors:
    table = kind.read(path)
    pairs = zip(table["shot"].to_pylist(), _vector_column(table), strict=True)
    return {tuple(shot): vector for shot, vector in pairs if shot is not None}


def write_features(
    path: Path, shots: Mapping[int, list[Shot | None]], vectors: Vectors, key: str, *, pooled: bool
) -> None:
    """`shots` is by line, and `key` names the store's entry that `vectors` belong to."""
    rows = [(line, shot) for line in sorted(shots) for shot in shots[line]]
    columns = {
        "line": [line for line, _ in rows],
        "shot": [shot for _, shot in rows],
        "vector": [vectors[shot] if shot else None for _, shot in rows],
    }
    FEATURES.write(path, columns, {"key": key, "pooled": pooled})


def read_features(folder: Path, samples: Sequence[Question]) -> list[Vector | None]:
    """`Example.features` for each sample."""
    games = {sample.game for sample in samples}
    by_game = {game: _by_line(folder / f"{game}.parquet") for game in games}
    return [by_game[sample.game].get(sample.line) for sample in samples]


def _by_line(path: Path) -> dict[int, Vector]:
    if not path.exists():
        return {}
    table, pooled = FEATURES.read(path), FEATURES.facts(path)["pooled"]
    steps = defaultdict(list)
    for line, vector in zip(table["line"].to_pylist(), _vector_column(table), strict=True):
        steps[line].append(vector)
    features = {}
    for line, vectors in steps.items():
        if seen := [vector for vector in vectors if vector is not None]:
            filled = [np.full_like(seen[0], np.nan) if it is None else it for it in vectors]
            features[line] = np.mean(seen, axis=0, keepdims=True) if pooled else np.stack(filled)
    return features


def _vector_column(table: pa.Table) -> list[Vector | None]:
    return [np.asarray(cell.values) if cell.is_valid else None for cell in table["vector"]]
