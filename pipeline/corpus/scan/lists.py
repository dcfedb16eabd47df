"""The lists that `scan` writes, a file each, so that a stage can depend on just those it uses."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pyarrow as pa

from pipeline.base.tables import TableFormat
from pipeline.corpus.types import Anchor, Corpus, Game, Origin, Rules

_GAME = ("game", pa.string())

GAMES = TableFormat(
    "games",
    2,
    pa.schema(
        [
            ("name", pa.string()),
            ("players", pa.list_(pa.string())),
            ("recording", pa.string()),
            ("split", pa.string()),
            ("pose_fps", pa.float64()),
            ("pose_ids_are_players", pa.bool_()),
            ("reference_time", pa.float64()),
            ("offset", pa.float64()),
            # Since version 2:
            ("corpus", pa.string()),
            ("order_by_lips", pa.bool_()),
        ]
    ),
)
ANCHORS = TableFormat(
    "anchors",
    1,
    pa.schema(
        [
            _GAME,
            ("time", pa.float64()),
            ("player", pa.int16()),
            ("x", pa.float64()),
            ("y", pa.float64()),
        ]
    ),
)
ALIASES = TableFormat(
    "aliases", 1, pa.schema([("alias", pa.string()), ("player", pa.string()), _GAME])
)
HASHES = TableFormat("hashes", 1, pa.schema([_GAME, ("hash", pa.string())]))


@dataclass(frozen=True)
class Roster:
    """The games of a corpus, and what corpus.json says of them all."""

    games: tuple[Game, ...]
    rules: Rules
    synthetic: bool
    origins: tuple[Origin, ...] = ()


def write_lists(corpus: Corpus, folder: Path) -> None:
    # A lone corpus is listed without its folder's name, so that renaming it re-runs nothing.
    origins = [asdict(each if corpus.parts else replace(each, name="")) for each in corpus.origins]
    facts = {"rules": corpus.rules, "synthetic": corpus.synthetic, "origins": origins}
    GAMES.write(folder / "games.parquet", [asdict(game) for game in corpus.games], facts)
    ANCHORS.write(folder / "anchors.parquet", [asdict(anchor) for anchor in corpus.anchors])
    ALIASES.write(folder / "aliases.parquet", [asdict(alias) for alias in corpus.aliases])


def write_hashes(
    path: Path, hashes: Mapping[str, str], facts: Mapping[str, object] | None = None
) -> None:
    HASHES.write(path, {"game": list(hashes), "hash": list(hashes.values())}, facts)


def read_hashes(path: Path) -> dict[str, str]:
    return {row["game"]: row["hash"] for row in HASHES.rows(path)}


def scanned_roster(folder: Path) -> Roster:
    path = folder / "games.parquet"
    games = tuple(Game(players=tuple(row.pop("players")), **row) for row in GAMES.rows(path))
    facts = GAMES.facts(path)
    listed = facts.pop("origins", [{"name": "", "synthetic": facts["synthetic"]}])
    origins = tuple(Origin(**each) for each in listed)
    return Roster(games, origins=origins, **facts)


def scanned_anchors(folder: Path) -> list[Anchor]:
    return [Anchor(**row) for row in ANCHORS.rows(folder / "anchors.parquet")]


def scanned_recordings(folder: Path) -> dict[str, str]:
    """The recording's hash, for each game that has no transcript; none before the first scan."""
    path = folder / "recordings.parquet"
    return read_hashes(path) if path.is_file() else {}
