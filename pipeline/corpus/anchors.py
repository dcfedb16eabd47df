"""anchors.csv: pixels that are known to be on a player."""

from collections.abc import Collection, Iterable
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.sheets import Row, read_sheet
from pipeline.corpus.games import named_game
from pipeline.corpus.roster import find_player
from pipeline.corpus.types import Anchor, Game

_COLUMNS = {
    "game": ("game name", "game id"),
    "time": ("time (s)", "seconds", "timestamp"),
    "player": ("name", "player name"),
    "x": ("x (px)",),
    "y": ("y (px)",),
}


def read_anchors(
    path: Path, games: Iterable[Game], skip: Collection[str] = ()
) -> tuple[Anchor, ...]:
    """With only one game, the `game` column may be left out. Games in `skip` are passed over."""
    by_name = {game.name: game for game in games}
    only = next(iter(by_name)) if len(by_name) == 1 and not skip else ""
    required = [name for name in _COLUMNS if name != "game" or not only]
    faults: list[Fault] = []
    anchors = []
    for row in read_sheet(path, _COLUMNS, required, faults, numeric=("time", "x", "y")):
        if row["game"] not in skip:
            with at_line(faults, path, row.line):
                anchors.append(_anchor(row, named_game(row["game"] or only, by_name)))
    raise_if_any(faults)
    return tuple(anchors)


def _anchor(row: Row, game: Game) -> Anchor:
    player = find_player(row["player"], game.players)
    if player is None:
        cause = f"{quoted(row['player'])} is not on the roster of {game.name}"
        raise BadValue(cause, f"Write one of: {', '.join(game.players)}.")
    anchor = Anchor(game.name, row.seconds("time"), player, row.number("x"), row.number("y"))
    if min(anchor.time, anchor.x, anchor.y) < 0:
        fix = "Give seconds into the video, and pixels from the top left corner."
        raise BadValue("the time or the pixel is negative", fix)
    return anchor
