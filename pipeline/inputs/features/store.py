"""Every shot that was ever encoded, by source and encoder, so that none is encoded twice."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from pipeline.base.errors import InputError, warn
from pipeline.base.files import fingerprint, store_folder, store_lock
from pipeline.base.tables import TableFormat
from pipeline.inputs.features.shots import Shot
from pipeline.inputs.features.table import FEATURES, SHOTS, Vectors, read_vectors, write_vectors


def stored_vectors(
    key: str, shots: Collection[Shot], compute: Callable[[list[Shot]], Vectors]
) -> Vectors:
    """`compute` is asked only for what the store lacks."""
    entry = store_folder("features") / f"{fingerprint(key)}.parquet"
    with store_lock(entry):
        vectors = _sound_vectors(SHOTS, entry)
        if missing := sorted(set(shots) - vectors.keys()):
            vectors |= compute(missing)
            write_vectors(entry, vectors)
    return vectors


def adopt(table: Path) -> None:
    """Keep what a game's table holds: it may have been pulled, and its video be elsewhere."""
    if vectors := _sound_vectors(FEATURES, table):
        stored_vectors(FEATURES.facts(table)["key"], vectors, lambda _missing: vectors)


def pulled_vectors(tables: Iterable[Path]) -> Vectors:
    return {shot: it for table in tables for shot, it in _sound_vectors(FEATURES, table).items()}


def _sound_vectors(kind: TableFormat, path: Path) -> Vectors:
    try:
        return read_vectors(kind, path) if path.exists() else {}
    except InputError as error:
        warn(f"{path}: {error.faults[0].cause}, so its features are not used.")
        return {}
