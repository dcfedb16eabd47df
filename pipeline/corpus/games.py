"""games.csv: the games and who plays in them."""

import difflib
from collections.abc import Mapping
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.sheets import Row, read_sheet
from pipeline.corpus.roster import split_roster
from pipeline.corpus.types import SPLITS, Game

COLUMNS = {
    "game": ("game name", "game id"),
    "players": ("player names", "roster", "participants"),
    "recording": (),
    "split": (),
    "pose_fps": (),
    "pose_ids": (),
    "reference_time": ("reference time (s)",),
    "offset": ("offset (s)",),
    "order": (),
}
_SPLIT_NAMES = {split: split for split in SPLITS} | {
    "training": "train",
    "valid": "val",
    "validation": "val",
    "dev": "val",
    "testing": "test",
}
# File systems allow 255 bytes, and suffixes are added.
_MAX_NAME_BYTES = 230


def read_games(path: Path, faults: list[Fault]) -> tuple[dict[int, Game], set[str]]:
    """The sound games by line, and the names of all games, with those whose row has a fault."""
    earlier_faults = len(faults)
    rows = read_sheet(
        path, COLUMNS, ("game", "players"), faults, ("pose_fps", "reference_time", "offset")
    )
    games = {}
    first_lines: dict[str, int] = {}
    for row in rows:
        with at_line(faults, path, row.line):
            # Macs and Windows cannot keep two files whose names differ only in case.
            first = first_lines.setdefault(row["game"].casefold(), row.line)
            if first != row.line and row["game"]:
                cause = f"the game {quoted(row['game'])} is already on line {first}"
                raise BadValue(cause, "Give each game one row and a name of its own.")
            games[row.line] = _game(row)
    if not rows and len(faults) == earlier_faults:
        faults.append(Fault(path, "it lists no games", "Add a row such as: game1,Ann|Bob|Cy"))
    return games, {row["game"] for row in rows}


def game_variables(path: Path) -> dict[str, dict[str, str]]:
    """By game, its cells in the researcher's own columns. `players` may be left out."""
    faults: list[Fault] = []
    variables: dict[str, dict[str, str]] = {}
    for row in read_sheet(path, COLUMNS, ["game"], faults):
        if variables.setdefault(row["game"], row.own_cells) != row.own_cells:
            cause = f"the game {quoted(row['game'])} already has a row"
            faults.append(Fault(path, cause, "Give each game one.", row.line))
    raise_if_any(faults)
    return variables


def named_game(name: str, games: Mapping[str, Game]) -> Game:
    """The game that a row of another table refers to."""
    if name not in games:
        near = difflib.get_close_matches(name, games, n=1)
        fix = f"Did you mean {quoted(near[0])}?" if near else "Add it there, or correct this row."
        raise BadValue(f"the game {quoted(name)} is not in games.csv", fix)
    return games[name]


def check_game_name(name: str) -> None:
    if not name:
        raise BadValue("the game has no name", "Give its transcript's name, less the suffix.")
    if name in (".", "..") or "/" in name or "\\" in name or len(name.encode()) > _MAX_NAME_BYTES:
        fix = f"Use a name of up to {_MAX_NAME_BYTES} bytes with no / or \\, and name its files so."
        raise BadValue(f"the game {quoted(name)} cannot be a file's name", fix)


def _game(row: Row) -> Game:
    check_game_name(row["game"])
    split, pose_ids = row.optional("split"), row.optional("pose_ids")
    if split and split.lower() not in _SPLIT_NAMES:
        raise BadValue(
            f"`split` is {quoted(split)}", "Write train, val or test, or leave it empty."
        )
    if pose_ids and pose_ids.lower() != "players":
        raise BadValue(f"`pose_ids` is {quoted(pose_ids)}", "Write players, or leave it empty.")
    order = row.optional("order")
    if order and order.lower() != "lips":
        fix = "Write lips, or leave it empty where the players are from left to right."
        raise BadValue(f"`order` is {quoted(order)}", fix)
    pose_fps = row.number("pose_fps") if row.optional("pose_fps") else None
    if pose_fps is not None and not 0 < pose_fps <= 1000:
        raise BadValue(f"`pose_fps` is {pose_fps:g}", "Give the pose file's frames a second.")
    reference_time = row.seconds("reference_time") if row.optional("reference_time") else None
    if reference_time is not None and reference_time < 0:
        raise BadValue("`reference_time` is negative", "Give seconds into the video.")
    return Game(
        name=row["game"],
        players=split_roster(row["players"]),
        recording=row.optional("recording"),
        split=_SPLIT_NAMES[split.lower()] if split else None,
        pose_fps=pose_fps,
        pose_ids_are_players=bool(pose_ids),
        reference_time=reference_time,
        offset=row.seconds("offset") if row.optional("offset") else 0.0,
        order_by_lips=bool(order),
    )
