"""The researcher's own variables: of each game, each person or each line."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any, refuse, warn
from pipeline.base.text.faults import BadValue, at_line, listed, quoted
from pipeline.base.text.sheets import Columns, Row, read_sheet
from pipeline.corpus.games import COLUMNS, game_variables
from pipeline.results.answer_files import AnsweredGame, AnsweredLine
from pipeline.talk.transcripts.answer_rows import ATTENTION_COLUMN, MODEL_COLUMN, variable_names
from pipeline.talk.transcripts.types import has_times

_NO_VARIABLES = (MODEL_COLUMN, ATTENTION_COLUMN)  # They only travel with the variables.
_PEOPLE: Columns = {"person": ("name", "speaker", "player", "participant"), "game": COLUMNS["game"]}
_PHASES: Columns = {"start": ("start time", "time", "from", "begin"), "game": COLUMNS["game"]}


def with_variables(
    games: Sequence[AnsweredGame], of_games: Path | None, people: Path | None, phases: Path | None
) -> list[AnsweredGame]:
    """A table that is given outranks a transcript's column of the same name."""
    games = _with_phases(games, phases) if phases else games
    games = _lifted(games)
    if of_games:
        given = game_variables(of_games)
        _warn_of_gaps(of_games, [each.game.name for each in games if each.game.name not in given])
        games = [_with(each, given.get(each.game.name, {}), ()) for each in games]
    return _with_people(games, people) if people else list(games)


def levels_of(games: Sequence[AnsweredGame]) -> dict[str, str]:
    """Each variable's name, and whether it is of a "game", a "person" or a "line"."""
    of_lines = variable_names(line.said for game in games for line in game.lines)
    levels = dict.fromkeys(of_lines, "line")
    levels |= {name: "person" for game in games for traits in game.traits for name in traits}
    return levels | {name: "game" for game in games for name in game.variables}


def check_names(names: Iterable[str], levels: Mapping[str, str], option: str) -> None:
    if unknown := [name for name in names if name not in levels]:
        known = f"the variables are {listed(levels)}" if levels else "there are none"
        fix = "Add it as a column of the transcripts, or with --games, --people or --phases."
        raise refuse(option, f"{quoted(unknown[0])} is not a variable; {known}", fix)


def _with(
    game: AnsweredGame, variables: Mapping[str, str], traits: Sequence[Mapping[str, str]]
) -> AnsweredGame:
    """The names that the game or its people get are taken from its lines."""
    traits = [{**old, **new} for old, new in zip(game.traits, traits, strict=False)] or traits
    taken = {*_NO_VARIABLES, *variables, *(name for each in traits for name in each)}

    def without(line: AnsweredLine) -> AnsweredLine:
        kept = tuple(pair for pair in line.said.variables if pair[0] not in taken)
        is_same = len(kept) == len(line.said.variables)
        return line if is_same else replace(line, said=replace(line.said, variables=kept))

    lines, variables = tuple(map(without, game.lines)), {**game.variables, **variables}
    return replace(game, lines=lines, variables=variables, traits=traits or game.traits)


def _lifted(games: Sequence[AnsweredGame]) -> list[AnsweredGame]:
    """A column that never changes in a game is the game's, and likewise a speaker's."""
    cells: list[dict[str, list[tuple[int | None, str]]]] = [defaultdict(list) for _ in games]
    for game, columns in zip(games, cells, strict=True):
        for line in game.lines:
            for name, value in line.said.variables:
                columns[name].append((line.speaker, value))
    of_games, of_people = [], []
    for name in dict.fromkeys(
        name for columns in cells for name in columns if name not in _NO_VARIABLES
    ):
        filled = [columns[name] for columns in cells if name in columns]
        distinct = [len({value for _, value in pairs}) for pairs in filled]
        runs = [len(list(groupby(value for _, value in pairs))) for pairs in filled]
        if max(distinct) == 1:
            of_games.append(name)
        # A phase in which each person happens to speak once never comes back.
        elif runs != distinct and all(len(set(e)) == len(dict(e)) for e in filled):
            of_people.append(name)
    lifted = []
    for game, columns in zip(games, cells, strict=True):
        own = {name: dict(columns[name]) for name in of_people}
        traits = [
            {name: values[player] for name, values in own.items() if player in values}
            for player in range(len(game.game.players))
        ]
        lifted.append(_with(game, {n: columns[n][0][1] for n in of_games if columns[n]}, traits))
    return lifted


def _rows(path: Path, columns: Columns, required: str, faults: list[Fault]) -> dict[str, list[Row]]:
    """By game. Rows that name no game, under "", hold for all."""
    by_game = defaultdict(list)
    for row in read_sheet(path, columns, [required], faults, ["start"]):
        if not any(row.unread):
            raise refuse(path, f"it has no column besides `{required}`", "Add the variable's.")
        by_game[row["game"]].append(row)
    return by_game


def _with_people(games: Sequence[AnsweredGame], path: Path) -> list[AnsweredGame]:
    faults: list[Fault] = []
    rows, result, missing = _rows(path, _PEOPLE, "person", faults), [], []
    for game in games:
        traits: list[dict[str, str]] = [{} for _ in game.game.players]
        for scope in ("", game.game.name):
            seen = set()
            for row in rows[scope]:
                with at_line(faults, path, row.line):
                    player = game.names.player(row["person"])
                    if player is None and scope:
                        cause = f"{quoted(row['person'])} is not one person of {quoted(scope)}"
                        raise BadValue(cause, f"Write one of {listed(game.game.players)}.")
                    if player is not None and player in seen:
                        cause = f"two rows fit {game.game.players[player]} of {game.game.name}"
                        raise BadValue(cause, "Keep one, or tell them apart by a `game` column.")
                    if player is not None:
                        seen.add(player)
                        traits[player] |= row.own_cells
        missing += [name for name, own in zip(game.game.players, traits, strict=True) if not own]
        result.append(_with(game, {}, traits))
    raise_if_any(faults)
    _warn_of_gaps(path, missing)
    return result


def _with_phases(games: Sequence[AnsweredGame], path: Path) -> list[AnsweredGame]:
    """A phase lasts until the next one starts. A line is in the phase in which it starts."""
    faults: list[Fault] = []
    rows, result, missing = _rows(path, _PHASES, "start", faults), [], []
    for game in games:
        phases = []
        for row in rows[game.game.name] or rows[""]:
            with at_line(faults, path, row.line):
                phases.append((row.seconds("start"), row.own_cells))
        if phases and not has_times([line.said for line in game.lines]):
            cause = f"it gives times, and {quoted(game.game.name)} has none"
            raise refuse(path, cause, "Give that transcript a `phase` column.")
        phases.sort(key=lambda phase: phase[0])
        lines = []
        for line in game.lines:
            begun = bisect(phases, line.said.start, key=lambda phase: phase[0])
            variables = dict(line.said.variables) | (phases[begun - 1][1] if begun else {})
            lines.append(replace(line, said=replace(line.said, variables=(*variables.items(),))))
        missing += [game.game.name] * (not phases)
        result.append(replace(game, lines=tuple(lines)))
    raise_if_any(faults)
    _warn_of_gaps(path, missing)
    return result


def _warn_of_gaps(path: Path, missing: Sequence[str]) -> None:
    if missing:
        cause = f"it has nothing for {listed(dict.fromkeys(missing))}, whose cells stay empty"
        warn(Fault(path, cause, "Add their rows, or check the spelling."))
