"""Reading back what `whom predict` wrote, with the labels that people have added since."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from pipeline.base.errors import Fault, notice, raise_if_any, refuse, shell_line, warn
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.sheets import Row, has_header, read_sheet
from pipeline.base.text.text import parse_json, read_text
from pipeline.corpus.aliases import read_aliases
from pipeline.corpus.types import Alias, Game
from pipeline.talk.transcripts.answer_rows import ATTENTION_COLUMN
from pipeline.talk.transcripts.copies import Sketch, group_copies
from pipeline.talk.transcripts.corrections import (
    Corrections,
    pronoun_reference,
    record_of,
    recorded_answer,
)
from pipeline.talk.transcripts.formats.headings import COLUMNS
from pipeline.talk.transcripts.formats.sheet import (
    LineRows,
    join_rows,
    rows_by_game,
    table_lines,
    tidy_rows,
)
from pipeline.talk.transcripts.label_names import special_label
from pipeline.talk.transcripts.names import NO_PLAYER, Names, is_in_one_case, roster_of
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.replies import CHECKED
from pipeline.talk.transcripts.types import ABSENT, EVERYONE, NOBODY, Line, Reply

_REQUIRED = ("line", "speaker", "text", "task", "probabilities")
# Here `sentence` is a part of the line, and cannot stand in for its text.
_COLUMNS = {**COLUMNS, "text": [name for name in COLUMNS["text"] if name != "sentence"]}
_OTHER_ANSWERS = {"sti": ("Everyone", "Nobody"), "pcr": ("Absent",)}
_IMPOSSIBLE_LABELS = {"sti": (ABSENT,), "pcr": (EVERYONE, NOBODY)}
_SUM_TOLERANCE = 0.02  # each of up to 102 probabilities is rounded to four places
_OUTDATED = "outdated"  # the review page's `model_record` for an answer about words that are gone
_PREDICT_AGAIN = "Put the cell back as `whom predict` wrote it."


@dataclass(frozen=True)
class SavedAnswer:
    """People are their place on the roster, or EVERYONE, NOBODY, ABSENT or UNKNOWN."""

    task: str
    pronoun: str  # as in the file, such as `his (2)`; empty for an addressee
    sentence: str  # empty where the question is about the whole line
    label: int | None
    answer: int | None  # the model's own, whatever was typed over it; None if it gave none
    chances: Mapping[int, float]  # they add up to 1; empty where there is only a label

    @property
    def is_outdated(self) -> bool:
        return self.label is None and not self.chances


@dataclass(frozen=True)
class AnsweredLine:
    number: int  # the `line` column; 0 in a line that a person added
    said: Line
    speaker: int | None  # None for someone who is not on the roster
    questions: tuple[SavedAnswer, ...]
    reply: Reply | None = None  # the model's. A label is `said.replies_to`.
    # By player: their share of the others' attention during the line, where a video showed it.
    attention: Mapping[int, float] = field(default_factory=dict)


@dataclass(frozen=True)
class AnsweredGame:
    game: Game
    names: Names
    lines: tuple[AnsweredLine, ...]
    source: Path
    is_from_page: bool = False  # If so, a line that is missing was removed on purpose.
    # The researcher's variables of the whole game and of each player. A line's are in `said`.
    variables: Mapping[str, str] = field(default_factory=dict)
    traits: Sequence[Mapping[str, str]] = ()


@dataclass(frozen=True)
class _Copy:
    """One file's version of a game."""

    path: Path
    game: str  # empty where the file does not name it
    lines: list[LineRows]

    @property
    def rows(self) -> Iterator[Row]:
        return (row for line in self.lines for row in line.rows)

    @cached_property
    def saved(self) -> str:
        """When the review page saved it, if it did."""
        return max((row.optional("saved") or "" for row in self.rows), default="")

    @cached_property
    def probabilities(self) -> dict[str, dict[str, float]]:
        """What each `probabilities` cell holds, by its text."""
        faults, found = list[Fault](), {}
        for row in self.rows:
            with at_line(faults, self.path, row.line):
                found[row.cells.get("probabilities", "")] = _probabilities(row)
        raise_if_any(faults)
        return found

    def chances(self, row: Row) -> dict[str, float]:
        return self.probabilities.get(row.cells.get("probabilities", ""), {})

    @cached_property
    def labelled(self) -> set[tuple[str, str, str]]:
        return {
            (line.said.text, row["pronoun"].lower(), row["sentence"])
            for line in self.lines
            for row in (*line.rows, *_label_rows(line.said))
            if row.optional("label") or _is_typed_over(row)
        } | {(e.said.text, "reply", "") for e in self.lines if e.said.replies_to is not None}


def read_answer_files(paths: Sequence[Path], aliases: Path | None = None) -> list[AnsweredGame]:
    return _games([copy for path in paths for copy in _file_copies(path)], aliases)


def read_answer_records(
    records: Iterable[Mapping[str, Any]], aliases: Path | None = None
) -> list[AnsweredGame]:
    """The rows of the table that `whom.predict` returns, with None for what is missing."""
    source, rows = Path("answers"), []
    for number, record in enumerate(records, 1):
        if missing := [name for name in _REQUIRED if name not in record]:
            raise refuse(source, f"it has no `{missing[0]}` column", "Give what `predict` returns.")
        rows.append(_row(number, {"model_record": record_of(record.get("predicted")), **record}))
    return _games(_copies(source, rows, []), aliases)


def label_code(name: str, names: Names, game: Game) -> int:
    code = names.player(name) if names.candidates(name) else special_label(name)
    if code is None:
        cause = f"{quoted(name)} is not one person on the roster ({', '.join(game.players)})"
        raise BadValue(cause, "Write one of these, Everyone, Nobody, Absent or Unknown.")
    return code


def _file_copies(path: Path) -> list[_Copy]:
    """A file without probabilities is read as a labelled transcript."""
    if path.is_dir():
        fix = f"Give the answers: {shell_line('whom predict', path, '-o', 'answers.csv')}"
        raise refuse(path, "this is a folder", fix)
    suffix, faults = path.suffix.lower(), list[Fault]()
    text = read_text(path) if suffix == ".json" else ""
    if '"whom_version"' in text and '"predictions"' in text:
        read_transcript(path)  # checks the version and the shape
        return _copies(path, list(_json_rows(parse_json(text, path)["segments"])), faults)
    table = table_lines(path, {}) if suffix in (".csv", ".tsv", ".xlsx", ".xls") else []
    if has_header(table, COLUMNS, ["probabilities"]):
        rows = read_sheet(path, _COLUMNS, _REQUIRED, faults, ("start", "end", "answered"), table)
        return _copies(path, rows, faults)
    lines = [LineRows(number, line, []) for number, line in enumerate(read_transcript(path), 1)]
    return [_Copy(path, "", lines)]


def _copies(path: Path, rows: list[Row], faults: list[Fault]) -> list[_Copy]:
    if not rows and not faults:
        raise refuse(path, "it has no rows", "Check that it is the right file.")
    if any(row.optional("left_out") for row in rows):
        cause = "this table is not whole: `whom predict` had to leave out some talks of its folder"
        fix = (
            "Mend or move the files that it named, and run it again. To count only these talks, "
            "delete the `left_out` column."
        )
        raise refuse(path, cause, fix)
    copies = [
        _Copy(path, game, join_rows(path, tidy_rows(path, own), faults))
        for game, own in rows_by_game(rows).items()
    ]
    raise_if_any(faults)
    return copies


def _is_typed_over(row: Row) -> bool:
    answered = recorded_answer(row["model_record"])
    return answered is not None and row.optional("predicted") not in (None, answered)


def _label_rows(line: Line) -> Iterator[Row]:
    """The labels that a line holds in itself, as if each had a row."""
    if line.addressee:
        yield _row(line.number, {"task": "sti", "label": line.addressee})
    for each in line.referents:
        pronoun = pronoun_reference(line.text, (each.start, each.end))
        yield _row(line.number, {"task": "pcr", "pronoun": pronoun, "label": each.name})


def _json_rows(segments: list[dict[str, Any]]) -> Iterator[Row]:
    for place, segment in enumerate(segments, 1):
        said = {name: segment.get(name) for name in ("start", "speaker", "text", "aliases")}
        said = (segment.get("variables") or {}) | said | {"line": segment.get("line") or place}
        link = segment.get("replies_to")
        labels = {"replies_to": link, "reply_record": "" if link is None else CHECKED}
        yield _row(place, said | labels | {"task": "sti", "label": segment.get("addressee")})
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
    own = {name: cell for name, cell in cells.items() if name not in (*COLUMNS, "name")}
    return Row(number, cells, ".", own, never_missing=("speaker", "label", "predicted"))


def _games(copies: Sequence[_Copy], aliases: Path | None) -> list[AnsweredGame]:
    sketches = [
        Sketch.of(
            each.game or each.path.stem,
            [line.said for line in each.lines],
            is_named=bool(each.game),
        )
        for each in copies
    ]
    chosen: dict[str, tuple[_Copy, list[_Copy]]] = {}
    for places in group_copies(sketches):
        versions = [copies[place] for place in places]
        best = _most_corrected(versions)
        name = best.game or next((each.game for each in versions if each.game), best.path.stem)
        if name in chosen:
            other = chosen[name][0].path
            cause = f"it and {other} each hold a game called {quoted(name)}, with different lines"
            fix = "Rename one: a game's name is its `game` cell, or its file's."
            raise refuse(best.path, cause, fix)
        chosen[name] = best, versions
    games = [Game(name, _roster(best)) for name, (best, _) in chosen.items()]
    given = read_aliases(aliases, games) if aliases else ()
    return [
        _answered_game(game, best, [*given, *_carried_aliases(versions)])
        for game, (best, versions) in zip(games, chosen.values(), strict=True)
    ]


def _most_corrected(versions: Sequence[_Copy]) -> _Copy:
    """The last that the review page saved, or the one with the most labels, or the last named."""
    if len(versions) == 1:
        return versions[0]
    *others, best = sorted(versions, key=lambda each: (each.saved, len(each.labelled)))
    for other in others:
        name = other.game or other.path.stem
        notice(f"{name}: {best.path} is used in place of its rows in {other.path}.")
        if not other.saved and (lost := len(other.labelled - best.labelled)):
            cause = f"{lost} label(s) of {quoted(name)} do not count, as {best.path} lacks them"
            warn(Fault(other.path, cause, "Put all the corrections of a meeting in one file."))
    return best


def _carried_aliases(versions: Iterable[_Copy]) -> Iterator[Alias]:
    """Those that `whom predict` was given, so that the same mentions are found."""
    faults: list[Fault] = []
    for copy in versions:
        for row in {row["aliases"]: row for row in copy.rows}.values():
            with at_line(faults, copy.path, row.line):
                given = _object(row.optional("aliases"), "aliases")
                yield from (Alias(key, str(name)) for key, name in given.items())
    raise_if_any(faults)


def _object(cell: str | None, column: str) -> dict[str, Any]:
    try:
        return dict(json.loads(cell or "{}").items())
    except (ValueError, AttributeError, RecursionError):
        raise BadValue(f"`{column}` is {quoted(cell or '')}, not JSON", _PREDICT_AGAIN) from None


def _probabilities(row: Row) -> dict[str, float]:
    chances = _object(row.optional("probabilities"), "probabilities")
    total = sum(chances.values()) if _are_shares(chances) else math.nan
    if chances and not math.isclose(total, 1, abs_tol=_SUM_TOLERANCE):
        raise BadValue("the probabilities are not shares that add up to 1", _PREDICT_AGAIN)
    return {name: chance / total for name, chance in chances.items()}


def _roster(copy: _Copy) -> tuple[str, ...]:
    """Those whom the model chose among, silent or not. Without a model, the speakers."""
    kinds = dict.fromkeys((row["task"].lower(), *copy.chances(row)) for row in copy.rows)
    options = [(task, name) for task, *names in kinds for name in names]
    if not options:
        return roster_of(line.said for line in copy.lines)
    # Where a player is called Nobody, they speak, or the other meaning has a suffix.
    are_players = {row["speaker"] for row in copy.rows if row.optional("probabilities")}
    are_players |= {name.removesuffix(NO_PLAYER) for _, name in options if name.endswith(NO_PLAYER)}
    players = (
        name
        for task, name in options
        if name in are_players or name.removesuffix(NO_PLAYER) not in _OTHER_ANSWERS.get(task, ())
    )
    return tuple(dict.fromkeys(players))


def _answered_game(game: Game, copy: _Copy, aliases: Sequence[Alias]) -> AnsweredGame:
    said = [line.said for line in copy.lines]
    names = Names(game, aliases, {line.speaker for line in said}, is_in_one_case(said))
    faults: list[Fault] = []
    lines, outdated, code = [], [], cache(partial(label_code, names=names, game=game))
    for line in copy.lines:
        speaker = names.player(line.said.speaker)
        found: dict[tuple[str, str, str], SavedAnswer] = {}
        for row in (*line.rows, *_label_rows(line.said)):
            with at_line(faults, copy.path, row.line):
                if answer := _saved_answer(row, speaker, code, copy):
                    key = answer.task, answer.pronoun, answer.sentence
                    found[key] = _merged(found[key], answer) if key in found else answer
        outdated += [line.said.number for each in found.values() if each.is_outdated]
        questions = tuple(each for each in found.values() if not each.is_outdated)
        with at_line(faults, copy.path, line.said.number):
            shares = _attention(line.said, names)
            lines.append(
                AnsweredLine(line.number, line.said, speaker, questions, line.reply, shares)
            )
    raise_if_any(faults)
    if outdated:
        cause = f"{len(outdated)} answer(s) do not count: they are outdated, or name the speaker"
        warn(Fault(copy.path, cause, "Run `whom predict` on this file.", outdated[0]))
    return AnsweredGame(game, names, tuple(lines), copy.path, bool(copy.saved))


def _attention(line: Line, names: Names) -> dict[int, float]:
    """Someone who was renamed since has none, until `whom predict` sees the video again."""
    if not (cell := dict(line.variables).get(ATTENTION_COLUMN)):
        return {}
    shares = _object(cell, ATTENTION_COLUMN)
    if not _are_shares(shares):
        raise BadValue(f"`{ATTENTION_COLUMN}` does not hold shares", _PREDICT_AGAIN)
    return {who: share for name, share in shares.items() if (who := names.player(name)) is not None}


def _are_shares(values: Mapping[str, Any]) -> bool:
    return all(isinstance(each, int | float) and 0 <= each <= 1 for each in values.values())


def _saved_answer(
    row: Row, speaker: int | None, code: Callable[[str], int], copy: _Copy
) -> SavedAnswer | None:
    answered = recorded_answer(row["model_record"])
    typed, predicted = row.optional("label") or "", row.optional("predicted") or ""
    name = Corrections(copy.path).settle(typed, predicted, answered, row.line)
    chances = {code(key): chance for key, chance in copy.chances(row).items()}
    if not (name or chances or row["model_record"] == _OUTDATED):
        return None
    if chances and speaker is None:
        cause = f"the speaker {quoted(row['speaker'])} is not named in `probabilities`"
        fix = "Give the --aliases that `whom predict` had, or replace the name in every column."
        raise BadValue(cause, fix)
    task = row["task"].lower() or ("pcr" if row.optional("pronoun") else "sti")
    if task not in _OTHER_ANSWERS:
        raise BadValue(f"the task is {quoted(task)}", "Write sti or pcr.")
    label = code(name) if name else None
    if label in _IMPOSSIBLE_LABELS[task]:
        fix = f"Write a player, {', '.join(_OTHER_ANSWERS[task])} or Unknown."
        raise BadValue(f"{name} is not an answer in {task}", fix)
    answered = predicted if answered is None else answered
    answer = code(answered) if answered else None
    if task == "sti" and answer is not None and answer == speaker:
        answer, chances = None, {}  # Most likely, someone has changed the speaker.
    pronoun, sentence = row.optional("pronoun") or "", row.optional("sentence") or ""
    return SavedAnswer(task, pronoun.lower(), sentence, label, answer, chances)


def _merged(first: SavedAnswer, again: SavedAnswer) -> SavedAnswer:
    """A label and the model's answer to the same question may come in separate rows."""
    labels = {first.label, again.label} - {None}
    if len(labels) > 1:
        raise BadValue("one question has two different labels", "Keep one.")
    return replace(first if first.chances else again, label=labels.pop() if labels else None)
