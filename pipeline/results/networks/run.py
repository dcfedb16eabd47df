"""From answers to networks: the work of `whom network`, and of `whom.network`."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from pipeline.base.errors import Fault, notice, refuse, warn
from pipeline.results.answer_files import AnsweredGame, read_answer_files, read_answer_records
from pipeline.results.guard import Guard
from pipeline.results.networks.folder import check_folder, write_folder
from pipeline.results.networks.tables import Networks, network_tables
from pipeline.results.pseudonyms import Pseudonyms

_Path = str | PathLike[str]
_ANSWER_ALL = "Answer every line: `whom predict --all-lines -o answers.csv`."


def network(
    answers: _Path | Sequence[_Path] | pd.DataFrame,
    *,
    output: _Path | None = None,
    aliases: _Path | None = None,
    pseudonyms: _Path | None = None,
    overwrite: bool = False,
) -> Networks:
    """Each group's network, and each person's part in it.

    `answers` is what `predict` returned, or one or more files that it wrote. The other arguments
    are those of `whom network`. The result has four DataFrames: `edges`, `mentions`, `people` and
    `groups`. With `output`, they are also written to that folder, with GraphML and figures.

    Raises `InputError`, with the file, the cause and the fix. Warnings go to stderr.
    """
    folder, other_names, key = (
        None if path is None else Path(path).expanduser() for path in (output, aliases, pseudonyms)
    )
    hidden = Pseudonyms(key, folder) if key else None
    files = [] if isinstance(answers, pd.DataFrame) else _paths(answers)
    guard = Guard("network", [*files, other_names, key], overwrite)
    if isinstance(answers, pd.DataFrame):
        records = answers.astype(object).where(answers.notna(), None).to_dict("records")
        games = read_answer_records(records, other_names)
    else:
        games = read_answer_files(files, other_names)
    _check_coverage(games)
    if hidden:
        games = [replace(each, game=hidden.of_game(each.game)) for each in games]
    if folder:
        check_folder(folder, [each.game.name for each in games], guard)
    networks = network_tables(games)
    if hidden:
        hidden.save()
    if folder:
        write_folder(folder, networks, guard)
        notice(f"Wrote the networks of {len(games)} group(s) to {folder}.")
        if hidden and (kept := next(folder.resolve().rglob("*.bak"), None)):
            cause = "this copy of an overwritten file may hold real names"
            warn(Fault(kept, cause, f"Move the .bak files out of {folder} before you share it."))
    return networks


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
