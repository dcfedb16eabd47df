"""From answers to networks: the work of `whom network`, and of `whom.network`."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import get_args

import pandas as pd

from pipeline.base.errors import Fault, notice, refuse, warn
from pipeline.results.answer_files import AnsweredGame, read_answer_files, read_answer_records
from pipeline.results.guard import Guard
from pipeline.results.networks.folder import check_folder, write_folder
from pipeline.results.networks.report import REPORT, Methods
from pipeline.results.networks.tables import Design, Networks, Unit, network_tables, records
from pipeline.results.networks.variables import check_names, levels_of, with_variables
from pipeline.results.pseudonyms import Pseudonyms
from pipeline.talk.transcripts.answer_rows import MODEL_COLUMN

_Path = str | PathLike[str]
_ANSWER_ALL = "Answer every line: `whom predict --all-lines -o answers.csv`."


def network(
    answers: _Path | Sequence[_Path] | pd.DataFrame,
    *,
    output: _Path | None = None,
    by: str | Sequence[str] = (),
    games: _Path | None = None,
    people: _Path | None = None,
    phases: _Path | None = None,
    group: str | None = None,
    unit: Unit = "line",
    sample: _Path | None = None,
    aliases: _Path | None = None,
    pseudonyms: _Path | None = None,
    overwrite: bool = False,
) -> Networks:
    """Each group's network, each person's part in it, and the contrasts between groups.

    `answers` is what `predict` returned, or one or more files that it wrote. The other arguments
    are those of `whom network`. The result has a DataFrame for each table: `edges`, `mentions`,
    `people`, `groups`, `questions`, `events` and `contrasts`. With `output`, they are also written
    to that folder, with GraphML, figures and a report.

    Raises `InputError`, with the file, the cause and the fix. Warnings go to stderr.
    """
    folder, key, other_names, checked, *tables = (
        None if path is None else Path(path).expanduser()
        for path in (output, pseudonyms, aliases, sample, games, people, phases)
    )
    if unit not in get_args(Unit):
        raise refuse("--unit", f"it is {unit!r}", "Give line or turn.")
    hidden = Pseudonyms(key, folder) if key else None
    files = [] if isinstance(answers, pd.DataFrame) else _paths(answers)
    guard = Guard("network", [*files, other_names, key, checked, *tables], overwrite)
    if folder:
        check_folder(folder, guard)
    if isinstance(answers, pd.DataFrame):
        table = answers.assign(**{k: v for k, v in answers.attrs.items() if k == MODEL_COLUMN})
        answered = read_answer_records(records(table), other_names)
    else:
        answered = read_answer_files(files, other_names)
    _check_coverage(answered)
    methods = Methods.of(answered, checked)
    answered = with_variables(answered, *tables)
    design = _design(answered, [by] if isinstance(by, str) else by, unit, group)
    if hidden:
        answered = [_with_pseudonyms(each, hidden) for each in answered]
    networks = network_tables(answered, design=design)
    if hidden:
        networks.questions["text"] = None
        hidden.save()
    if folder:
        write_folder(folder, networks, design, methods, guard)
        notice(f"Wrote the networks of {len(answered)} group(s) to {folder}. Open its {REPORT}.")
    return networks


def _design(
    games: Sequence[AnsweredGame], by: Sequence[str], unit: Unit, group: str | None
) -> Design:
    levels = levels_of(games)
    by = [each.strip() for name in by for each in ([name] if name in levels else name.split(","))]
    check_names(by, levels, "--by")
    of_games = {name: level for name, level in levels.items() if level == "game"}
    check_names([group] if group else [], of_games, "--group")
    if group and (lacking := [each.game.name for each in games if group not in each.variables]):
        raise refuse("--group", f"{lacking[0]} has no {group}", "Give every game one.")
    if by and not group and len({frozenset(each.game.players) for each in games}) < len(games):
        notice(
            "Some games have the same names. If the same people met again, those games are not "
            "independent: name the variable that says so with --group."
        )
    return Design(list(dict.fromkeys(by)), unit, group, levels)


def _with_pseudonyms(each: AnsweredGame, key: Pseudonyms) -> AnsweredGame:
    hide = key.of_cells(each.game, each.names, list(each.names.forms.items()))
    lines = tuple(
        replace(e, said=replace(e.said, variables=(*hide(dict(e.said.variables)).items(),)))
        for e in each.lines
    )
    variables, traits = hide(each.variables), list(map(hide, each.traits))
    return replace(
        each, game=key.of_game(each.game), lines=lines, variables=variables, traits=traits
    )


def _paths(answers: _Path | Sequence[_Path]) -> list[Path]:
    paths = [answers] if isinstance(answers, str | PathLike) else answers
    if not paths:
        raise refuse("answers", "the list is empty", "Name a file that `whom predict` wrote.")
    return [Path(path).expanduser() for path in paths]


def _check_coverage(games: Sequence[AnsweredGame]) -> None:
    """A network of some lines is not the group's, and nothing in its tables would look wrong."""
    spoken = answered = left_out = 0
    partial = []
    for game in games:
        if len(game.game.players) < 2:
            cause = f"{game.game.name} has fewer than two people"
            raise refuse(game.source, cause, "Leave it out, or give `whom predict` its --players.")
        lines = [line for line in game.lines if line.speaker is not None and line.said.text]
        asked = sum(any(each.task == "sti" for each in line.questions) for line in lines)
        numbers = {line.number for line in game.lines} - {0}
        absent = 0 if game.is_from_page else max(numbers, default=0) - len(numbers)
        spoken, answered, left_out = spoken + len(lines), answered + asked, left_out + absent
        partial += [game.source] * (asked < len(lines) or absent > 0)
    if not any(line.questions for game in games for line in game.lines):
        cause = "it holds no label, and no probabilities that whom reads"
        fix = "Give the .csv, .tsv or .json that `whom predict` wrote."
        raise refuse(games[0].source, cause, fix)
    if partial:
        cause = (
            f"only {answered:,} of {spoken + left_out:,} lines have an addressee, so the networks "
            'describe just those. Lines with "you" are no fair sample of a conversation'
        )
        if left_out:
            cause += f". {left_out:,} lines have no row, and are missing from words and turns too"
        warn(Fault(partial[0], cause, _ANSWER_ALL))
