"""Reading back what `whom predict` wrote, with the labels that people have added since."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pipeline.base.errors import Fault, notice, raise_if_any, refuse, shell_line
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.sheets import Columns, Row, heading_key, possible_headers, read_sheet
from pipeline.base.text.text import parse_json, read_text
from pipeline.corpus.aliases import read_aliases
from pipeline.corpus.types import Alias, Game
from pipeline.talk.transcripts.corrections import (
    Corrections,
    pronoun_reference,
    record_of,
    recorded_answer,
)
from pipeline.talk.transcripts.formats.sheet import table_lines
from pipeline.talk.transcripts.label_names import special_label
from pipeline.talk.transcripts.labels import take_labels
from pipeline.talk.transcripts.names import NO_PLAYER, Names, roster_of
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import ABSENT, EVERYONE, NO_TIME, NOBODY, Line

_REQUIRED = ("line", "speaker", "text", "task", "probabilities")
_OPTIONAL = ("game", "start", "pronoun", "sentence", "predicted", "label", "model_record")
_COLUMNS: Columns = dict.fromkeys((*_REQUIRED, *_OPTIONAL), ())
_OTHER_ANSWERS = {"sti": ("Everyone", "Nobody"), "pcr": ("Absent",)}
_IMPOSSIBLE_LABELS = {"sti": (ABSENT,), "pcr": (EVERYONE, NOBODY)}
_SUM_TOLERANCE = 0.02  # each of up to 102 probabilities is rounded to four places
_PREDICT_AGAIN = "Put the cell back as `whom predict` wrote it."


@dataclass(frozen=True)
class Question:
    """People are their place on the roster, or EVERYONE, NOBODY, ABSENT or UNKNOWN."""

    task: str
    pronoun: str  # as in the file, such as `his (2)`; empty for an addressee
    sentence: str  # empty where the question is about the whole line
    label: int | None
    answer: int | None  # the model's own, whatever was typed over it; None if it gave none
    chances: Mapping[int, float]  # they add up to 1; empty where there is only a label


@dataclass(frozen=True)
class AnsweredLine:
    number: int  # the `line` column; 0 in a row that a person added
    start: float | None
    speaker: int | None  # None for someone who is not on the roster
    speaker_name: str
    text: str
    questions: tuple[Question, ...]


@dataclass(frozen=True)
class AnsweredGame:
    game: Game
    names: Names
    lines: tuple[AnsweredLine, ...]
    source: Path


def read_answer_files(paths: Sequence[Path], aliases: Path | None = None) -> list[AnsweredGame]:
    """A later file's copy of a game, such as one that was corrected, replaces an earlier one."""
    return _games([(path, _file_rows(path)) for path in paths], aliases)


def read_answer_records(
    records: Iterable[Mapping[str, Any]], aliases: Path | None = None
) -> list[AnsweredGame]:
    """The rows of the table that `whom.predict` returns, with None for what is missing."""
    source, rows = Path("answers"), []
    for number, record in enumerate(records, 1):
        if missing := [name for name in _REQUIRED if name not in record]:
            raise refuse(source, f"it has no `{missing[0]}` column", "Give what `predict` returns.")
        rows.append(_row(number, {"model_record": record_of(record.get("predicted")), **record}))
    return _games([(source, rows)], aliases)


def label_code(name: str, names: Names, game: Game) -> int:
    code = names.player(name) if names.candidates(name) else special_label(name)
    if code is None:
        cause = f"{quoted(name)} is not one person on the roster ({', '.join(game.players)})"
        raise BadValue(cause, "Write one of these, Everyone, Nobody, Absent or Unknown.")
    return code


def _file_rows(path: Path) -> list[Row]:
    """A file without probabilities is read as a labelled transcript."""
    if path.is_dir():
        fix = f"Give the answers: {shell_line('whom predict', path)} -o answers.csv"
        raise refuse(path, "this is a folder", fix)
    suffix = path.suffix.lower()
    text = read_text(path) if suffix == ".json" else ""
    if '"whom_version"' in text and '"predictions"' in text:
        read_transcript(path)  # checks the version and the shape
        return list(_json_rows(parse_json(text, path)["segments"]))
    table = table_lines(path, {}) if suffix in (".csv", ".tsv", ".xlsx", ".xls") else []
    if any("probabilities" in map(heading_key, cells) for *_, cells in possible_headers(table)):
        faults: list[Fault] = []
        rows = read_sheet(path, _COLUMNS, _REQUIRED, faults, ("start",), table)
        raise_if_any(faults)
        return rows
    return [
        _row(line.number, {"line": place, "start": line.start_or_none, **cells})
        for place, line in enumerate(read_transcript(path), 1)
        for cells in _label_cells(line)
    ]


def _label_cells(line: Line) -> Iterator[dict[str, Any]]:
    said = {"speaker": line.speaker, "text": line.text}
    yield said | {"task": "sti", "label": line.addressee}
    for each in line.referents:
        pronoun = pronoun_reference(line.text, (each.start, each.end))
        yield said | {"task": "pcr", "pronoun": pronoun, "label": each.name}


def _json_rows(segments: list[dict[str, Any]]) -> Iterator[Row]:
    for place, segment in enumerate(segments, 1):
        said = {name: segment.get(name) for name in ("start", "speaker", "text")} | {"line": place}
        yield _row(place, said | {"task": "sti", "label": segment.get("addressee")})
        for referent in segment.get("referents") or ():
            yield _row(place, said | referent | {"task": "pcr", "label": referent.get("name")})
        for prediction in segment.get("predictions") or ():
            yield _row(place, said | prediction)


def _row(number: int, values: Mapping[str, Any]) -> Row:
    cells = {
        name: json.dumps(value) if isinstance(value, dict) else str(value)
        for name, value in values.items()
        if value is not None
    }
    return Row(number, cells, ".")


def _games(files: Sequence[tuple[Path, list[Row]]], aliases: Path | None) -> list[AnsweredGame]:
    found: dict[str, tuple[Path, list[Row]]] = {}
    for path, rows in files:
        if not rows:
            raise refuse(path, "it has no rows", "Check that it is the right file.")
        by_game: dict[str, list[Row]] = defaultdict(list)
        name = next(filter(None, (row["game"] for row in rows)), path.stem)
        for row in rows:
            name = row["game"] or name  # a row that a person added belongs with the one above
            by_game[name].append(row)
        earlier = {name: game_rows for name, (_, game_rows) in found.items()}
        for name, game_rows in by_game.items():
            copied = name if name in found else _same_talk(game_rows, earlier)
            if copied in found:
                _check_is_copy(copied, found[copied], (path, game_rows))
                if copied != name:
                    del found[copied]
            found[name] = (path, game_rows)
    games = [Game(name, _roster(*content)) for name, content in found.items()]
    other_names = read_aliases(aliases, games) if aliases else ()
    return [_answered_game(game, other_names, *found[game.name]) for game in games]


def _same_talk(rows: list[Row], earlier: Mapping[str, list[Row]]) -> str | None:
    """The answers for one recording have no `game` cell, where the review page's copy has one."""
    texts = {row["text"] for row in rows}
    for name, others in earlier.items():
        is_one_unnamed = bool(rows[0]["game"]) != bool(others[0]["game"])
        if is_one_unnamed and texts == {row["text"] for row in others}:
            return name
    return None


def _check_is_copy(game: str, *copies: tuple[Path, list[Row]]) -> None:
    earlier, later = ({row["text"] for row in rows} for _, rows in copies)
    (first, _), (second, _) = copies
    if len(earlier & later) < len(earlier) / 2:
        cause = f"it and {first} each hold a game called {quoted(game)}, with different lines"
        raise refuse(second, cause, "Rename one: a game's name is its `game` cell, or its file's.")
    notice(f"{game}: {second} is used in place of its rows in {first}.")


def _probabilities(row: Row) -> dict[str, float]:
    if not (cell := row.optional("probabilities")):
        return {}
    try:
        chances = {name: float(chance) for name, chance in json.loads(cell).items()}
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        raise BadValue(f"`probabilities` is {quoted(cell)}, not JSON", _PREDICT_AGAIN) from None
    total = sum(chances.values())
    if not math.isclose(total, 1, abs_tol=_SUM_TOLERANCE) or min(chances.values()) < 0:
        raise BadValue("the probabilities are not shares that add up to 1", _PREDICT_AGAIN)
    return {name: chance / total for name, chance in chances.items()}


def _roster(path: Path, rows: list[Row]) -> tuple[str, ...]:
    """Those whom the model chose among, silent or not. Without a model, the speakers."""
    faults: list[Fault] = []
    options: dict[tuple[str, str], None] = {}
    for row in rows:
        with at_line(faults, path, row.line):
            options |= dict.fromkeys((row["task"].lower(), name) for name in _probabilities(row))
    raise_if_any(faults)
    if not options:
        return roster_of([Line(0, NO_TIME, None, row["speaker"], "") for row in rows])
    # Where a player is called Nobody, they speak, or the other meaning has a suffix.
    are_players = {row["speaker"] for row in rows if row.optional("probabilities")}
    are_players |= {name.removesuffix(NO_PLAYER) for _, name in options if name.endswith(NO_PLAYER)}
    players = (
        name
        for task, name in options
        if name in are_players or name.removesuffix(NO_PLAYER) not in _OTHER_ANSWERS.get(task, ())
    )
    return tuple(dict.fromkeys(players))


def _answered_game(
    game: Game, aliases: Sequence[Alias], path: Path, rows: list[Row]
) -> AnsweredGame:
    names = Names(game, aliases, {row["speaker"] for row in rows})
    faults: list[Fault] = []
    lines: dict[tuple[float, int], AnsweredLine] = {}
    place = 0.0
    for row in rows:
        with at_line(faults, path, row.line):
            # A row that a person added has no number, and stays below the row above it.
            place = row.number("line") if row.optional("line") else place
            key = (place, 0 if row.optional("line") else row.line)
            line = _line(row, game, names, path)
            lines[key] = _joined(lines[key], line) if key in lines else line
    raise_if_any(faults)
    return AnsweredGame(game, names, tuple(lines[key] for key in sorted(lines)), path)


def _line(row: Row, game: Game, names: Names, path: Path) -> AnsweredLine:
    speaker = names.player(row["speaker"])
    if speaker is None and row.optional("probabilities"):
        cause = f"the speaker {quoted(row['speaker'])} is not named in `probabilities`"
        fix = "Give the --aliases that `whom predict` had, or replace the name in every column."
        raise BadValue(cause, fix)
    typed = take_labels(Line(row.line, NO_TIME, None, row["speaker"], row["text"]))
    rows = [row, *(_row(row.line, cells) for cells in _label_cells(typed))]
    return AnsweredLine(
        number=round(row.number("line")) if row.optional("line") else 0,
        start=row.seconds("start") if row.optional("start") else None,
        speaker=speaker,
        speaker_name=row["speaker"],
        text=typed.text,
        questions=_each_once(filter(None, (_question(each, game, names, path) for each in rows))),
    )


def _question(row: Row, game: Game, names: Names, path: Path) -> Question | None:
    answered = recorded_answer(row["model_record"])
    typed, predicted = row.optional("label") or "", row.optional("predicted") or ""
    name = Corrections(path).settle(typed, predicted, answered, row.line)
    chances = {label_code(key, names, game): p for key, p in _probabilities(row).items()}
    if not (name or chances):
        return None
    task = row["task"].lower() or ("pcr" if row.optional("pronoun") else "sti")
    if task not in _OTHER_ANSWERS:
        raise BadValue(f"the task is {quoted(task)}", "Write sti or pcr.")
    label = label_code(name, names, game) if name else None
    if label in _IMPOSSIBLE_LABELS[task]:
        fix = f"Write a player, {', '.join(_OTHER_ANSWERS[task])} or Unknown."
        raise BadValue(f"{name} is not an answer in {task}", fix)
    answered = predicted if answered is None else answered
    answer = label_code(answered, names, game) if answered else None
    pronoun, sentence = row.optional("pronoun") or "", row.optional("sentence") or ""
    return Question(task, pronoun.lower(), sentence, label, answer, chances)


def _joined(first: AnsweredLine, again: AnsweredLine) -> AnsweredLine:
    if (first.speaker_name, first.text) != (again.speaker_name, again.text):
        cause = f"this row repeats `line` {first.number} with another speaker or text"
        raise BadValue(cause, "Make the same change in both, or tell games apart in `game`.")
    return replace(first, questions=_each_once((*first.questions, *again.questions)))


def _each_once(questions: Iterable[Question]) -> tuple[Question, ...]:
    """A label and the model's answer to the same question may come in separate rows."""
    found: dict[tuple[str, str, str], Question] = {}
    for question in questions:
        key = (question.task, question.pronoun, question.sentence)
        earlier = found.get(key, question)
        labels = {earlier.label, question.label} - {None}
        if len(labels) > 1:
            raise BadValue("one question has two different labels", "Keep one.")
        answered = earlier if earlier.chances else question
        found[key] = replace(answered, label=labels.pop() if labels else None)
    return tuple(found.values())
