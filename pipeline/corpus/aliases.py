"""aliases.csv: other names that players go by."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.sheets import Row, read_sheet
from pipeline.corpus.games import named_game
from pipeline.corpus.roster import check_name_length, find_player, name_key, parse_roster
from pipeline.corpus.types import Alias, Game

_COLUMNS = {"alias": ("nickname",), "player": ("player name",), "game": ("game name", "game id")}
_VOICE = re.compile(r"speaker[ _]?(\d+|[a-z])")  # as transcribers name those whom they do not know


def read_aliases(
    path: Path, games: Iterable[Game], skip: Collection[str] = ()
) -> tuple[Alias, ...]:
    """`skip` names games whose roster is not known: what may concern them is passed over."""
    by_name = {game.name: game for game in games}
    faults: list[Fault] = []
    aliases = []
    meanings: dict[tuple[str, str, bool], str] = {}
    for row in read_sheet(path, _COLUMNS, ("alias", "player"), faults):
        game = row.optional("game")
        if skip and (game is None or game in skip):
            continue
        with at_line(faults, path, row.line):
            rosters = _rosters(row, [named_game(game, by_name)] if game else by_name.values())
            for name, player in rosters.items():
                other = meanings.setdefault((name_key(row["alias"]), name, bool(game)), player)
                if other != player:
                    cause = f"in {name}, {quoted(row['alias'])} already means {other}"
                    raise BadValue(cause, "Keep one row, or name the game in a `game` column.")
            aliases.append(Alias(row["alias"], next(iter(rosters.values())), game))
    raise_if_any(faults)
    return tuple(aliases)


def with_named_voices(speakers: Sequence[str], path: Path) -> tuple[str, ...]:
    """A roster made of speakers, in which a row such as `Speaker 1,Ann` has put Ann."""
    rows = read_sheet(path, _COLUMNS, ("alias", "player"), [])  # `read_aliases` names the faults
    names = {name_key(row["alias"]): row["player"] for row in rows if row["player"]}
    roster: dict[str, str] = {}
    for speaker in speakers:
        key = name_key(speaker)
        name = names.get(key, speaker) if _VOICE.fullmatch(key) else speaker
        roster.setdefault(name_key(name), name)
    named = tuple(roster.values())
    return named if named == tuple(speakers) else parse_roster("|".join(named), path)


def _rosters(row: Row, games: Iterable[Game]) -> dict[str, str]:
    """Each game that the row applies to, with the player as its roster spells them."""
    if not row["alias"]:
        raise BadValue("the alias is empty", "Write the name as the transcript has it.")
    check_name_length(row["alias"])
    found = {}
    for game in games:
        if (player := find_player(row["player"], game.players)) is None:
            continue
        found[game.name] = game.players[player]
        if row.optional("game") and find_player(row["alias"], game.players) not in (None, player):
            cause = f"{quoted(row['alias'])} is another player in {game.name}"
            raise BadValue(cause, "Remove this row.")
    if not found:
        where = f"the roster of {row['game']}" if row.optional("game") else "any roster"
        fix = "Put the other name under `alias`, and the name from games.csv under `player`."
        raise BadValue(f"{quoted(row['player'])} is not on {where}", fix)
    return found
