"""Writing a corpus's own files, for the demo and the importers."""

from collections.abc import Iterable
from dataclasses import asdict, astuple
from pathlib import Path

from pipeline.base.files import write_json
from pipeline.base.text.sheets import write_csv
from pipeline.corpus.games import COLUMNS
from pipeline.corpus.options import VERSION
from pipeline.corpus.types import Alias, Game, Provenance, Rules


def write_games(path: Path, games: Iterable[Game]) -> None:
    """Optional columns that no game uses are left out."""
    rows = [
        {
            "game": game.name,
            "players": "|".join(game.players),
            "recording": game.recording,
            "split": game.split,
            "pose_fps": game.pose_fps,
            "pose_ids": "players" if game.pose_ids_are_players else None,
            "reference_time": game.reference_time,
            "offset": game.offset or None,
            "order": "lips" if game.order_by_lips else None,
        }
        for game in games
    ]
    header = [name for name in COLUMNS if any(row[name] is not None for row in rows)]
    write_csv(path, header, ([row[name] for name in header] for row in rows))


def write_aliases(path: Path, aliases: Iterable[Alias]) -> None:
    write_csv(path, ("alias", "player", "game"), map(astuple, aliases))


def write_corpus_json(
    root: Path,
    rules: Rules = "whom",
    synthetic: bool = False,
    benchmark: str | None = None,
    provenance: Provenance | None = None,
    synthetic_poses: bool = False,
) -> None:
    options: dict[str, object] = {"version": VERSION, "rules": rules, "synthetic": synthetic}
    options |= {"benchmark": benchmark} if benchmark else {}
    options |= asdict(provenance) if provenance else {}
    options |= {"synthetic_poses": True} if synthetic_poses else {}
    write_json(root / "corpus.json", options)
