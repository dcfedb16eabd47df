"""CSV and TSV: a row per utterance or, with predictions, a row per question."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from pathlib import Path
from statistics import median

from pipeline.base.errors import Fault, InputError, muted, raise_if_any, refuse, shell_line, warn
from pipeline.base.text.faults import BadValue, at_line, listed, quoted
from pipeline.base.text.numbers import TIME_SPAN, checked_seconds
from pipeline.base.text.sheets import WORKBOOK_SUFFIXES, Row, csv_text, has_header, read_sheet
from pipeline.corpus.columns import NamedColumns, how_to_name
from pipeline.talk.transcripts.answer_rows import QUESTION_COLUMNS, variable_names
from pipeline.talk.transcripts.corrections import Corrections, with_speaker_confidence
from pipeline.talk.transcripts.formats.headings import COLUMNS, with_named_headings
from pipeline.talk.transcripts.formats.source import source_lines
from pipeline.talk.transcripts.labels import (
    bare_label,
    labelled_text,
    make_line,
    parse_referents,
    with_addressee,
    with_referent,
)
from pipeline.talk.transcripts.replies import (
    UNLABELLED,
    checked_target,
    joined_parts,
    parse_target,
    recorded_guess,
    with_reply,
)
from pipeline.talk.transcripts.sentence_labels import split_by_addressee
from pipeline.talk.transcripts.types import NO_REPLY, Line, Reply, Span, has_reply_labels

_REQUIRED = ("speaker", "text")

_NAME_COLUMNS = ("speaker", "addressee", "label", "predicted")
_TIMES = ("start", "start_ms", "end", "end_ms")
_LONGEST_USUAL_SECONDS = 200


@dataclass
class LineRows:
    """One line of a table of answers, with the rows of its questions."""

    number: int  # its `line` cell; 0 for a line that a person added
    said: Line
    rows: list[Row]
    reply: Reply | None = None  # the model's


def is_transcript(source: list[str]) -> bool:
    return has_header(source, COLUMNS, _REQUIRED)


def read(path: Path, columns: NamedColumns) -> list[Line]:
    source = table_lines(path, columns)
    lines = None if is_transcript(source) else _read_without_header(path, source)
    # If a `speaker` column was taken for the words, it is the `text` column that is missing.
    if lines and (any(e.speaker for e in lines) or not has_header(source, COLUMNS, ["speaker"])):
        return lines
    return read_table(path, source)


def table_lines(path: Path, columns: NamedColumns) -> list[str]:
    """The lines of a CSV or TSV file, or of the one sheet of a workbook that holds a transcript."""
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        return with_named_headings(path, source_lines(path), columns)
    from pipeline.base.text.office import workbook_lines

    sheets = workbook_lines(path)
    if name := columns.get("sheet"):
        if name not in sheets:
            cause = f"it has no sheet {quoted(name)}; its sheets are {listed(sheets)}"
            raise refuse(path, cause, "Name one of these.")
        return with_named_headings(path, sheets[name], columns)
    longest = max(sheets, key=lambda name: len(sheets[name]), default="")
    name, *others = _transcript_sheets(path, sheets, columns) or [longest]
    if others:
        fix = (
            f"Write a file for each with `{_convert_command(path)}`, "
            'or choose one with --columns "sheet=NAME".'
        )
        raise refuse(path, f"the sheets {listed([name, *others])} each hold a transcript", fix)
    if unread := [each for each in sheets if each != name]:
        cause = f"only the sheet {quoted(name)} is read, and not {listed(unread)}"
        warn(Fault(path, cause, "If the transcript goes on there, put all of it on one sheet."))
    return with_named_headings(path, sheets.get(name, []), columns)


def read_table(path: Path, source: list[str]) -> list[Line]:
    faults: list[Fault] = []
    rows = read_sheet(path, COLUMNS, _REQUIRED, faults, _TIMES, source, how_to_name)
    if len({row["game"] for row in rows} - {""}) > 1:
        fix = f"Give each its own file: `{_convert_command(path)}`."
        raise refuse(path, "its `game` column names several games", fix)
    return _read_rows(path, rows, faults)


def read_games(path: Path, columns: NamedColumns) -> dict[str, list[Line]]:
    """Each game of a table that has a `game` column, or each transcript of a workbook."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES and not columns.get("sheet"):
        from pipeline.base.text.office import workbook_lines

        if len(names := _transcript_sheets(path, workbook_lines(path), columns)) > 1:
            return {name: read(path, {**columns, "sheet": name}) for name in names}
    faults: list[Fault] = []
    source = table_lines(path, columns)
    rows = read_sheet(path, COLUMNS, ["game", *_REQUIRED], faults, _TIMES, source, how_to_name)
    raise_if_any(faults)
    return {game: _read_rows(path, own, []) for game, own in rows_by_game(rows).items()}


def rows_by_game(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """A row with no `game`, such as one that a person added, belongs with the row above it."""
    games: dict[str, list[Row]] = {}
    game = next(filter(None, (row["game"] for row in rows)), "")
    for row in rows:
        game = row["game"] or game
        games.setdefault(game, []).append(row)
    return games


def tidy_rows(path: Path, rows: list[Row]) -> list[Row]:
    rows = [_with_bare_times(row) for row in _with_na_as_a_name(path, rows)]
    return [row for row in rows if row["text"] or any(map(row.optional, row.cells))]


def join_rows(path: Path, rows: list[Row], faults: list[Fault]) -> list[LineRows]:
    """Rows with one `line` are one line, in whatever order they were left sorted."""
    if rows and "line" not in rows[0].cells:
        fix = "Keep the `line` column that `whom predict` writes."
        raise refuse(path, "it has a row per question, but no `line` column to join them by", fix)
    by_place: dict[tuple[float, int], list[Row]] = {}
    place = 0.0
    for row in rows:
        with at_line(faults, path, row.line):
            # A row that a person added has no number, and stays below the row above it.
            place = row.number("line") if row.optional("line") else place
            by_place.setdefault((place, 0 if row.optional("line") else row.line), []).append(row)
    lines, places = list[LineRows](), dict[float, int]()
    for (place, added_at), own in sorted(by_place.items()):
        # Only one row of a very long line has its text.
        first, *others = sorted(own, key=lambda row: not row.cells.get("text"))
        with at_line(faults, path, first.line):
            line = _line(first)
            if first.optional("speaker_confidence"):
                line = with_speaker_confidence(line, first.number("speaker_confidence"))
            for row in others:
                with at_line(faults, path, row.line):
                    again = _line(row)
                    line = _merged(line, replace(again, text=again.text or line.text))
            links = [(row["replies_to"], row.optional("reply_record") or "") for row in own]
            # A saved DataFrame has guesses, and no record of them.
            if "reply_record" in first.cells or "answered" not in first.cells:
                line = with_reply(line, checked_target(links), places)
            places |= {} if added_at else {place: len(lines)}
            reply = _guessed_reply(own, places)
            lines.append(LineRows(0 if added_at or place % 1 else int(place), line, own, reply))
    return lines


def _guessed_reply(rows: list[Row], places: dict[float, int]) -> Reply | None:
    """A guess at a line that has since been deleted counts as no link."""
    if not (row := next((row for row in rows if row.optional("answered")), None)):
        return None
    if not 0 <= (answered := row.number("answered")) <= 1:
        raise BadValue("`answered` is not from 0 to 1", "Put back what `whom predict` wrote.")
    guess = recorded_guess(row["reply_record"]) or (parse_target(row["replies_to"]), math.nan)
    return Reply(places.get(guess[0], NO_REPLY), guess[1], answered)


def _convert_command(path: Path) -> str:
    return shell_line("whom convert", path, "-o", "FOLDER/")


def _read_without_header(path: Path, source: list[str]) -> list[Line] | None:
    from pipeline.talk.transcripts.formats import tables

    return tables.read_if_table(path, source, needs_times=True)


def _transcript_sheets(
    path: Path, sheets: dict[str, list[str]], columns: NamedColumns
) -> list[str]:
    """The sheets that have a transcript's headings, or its times, names and words without them."""
    names = []
    for name, source in sheets.items():
        with muted(), suppress(InputError):
            if is_transcript(with_named_headings(path, source, columns)) or any(
                line.speaker for line in _read_without_header(path, source) or ()
            ):
                names.append(name)
    return names


def _read_rows(path: Path, rows: list[Row], faults: list[Fault]) -> list[Line]:
    rows = tidy_rows(path, rows)
    is_timed = any(row.optional("start") or row.optional("start_ms") for row in rows)
    _check_clock(path, rows)
    if rows and not is_timed:
        _warn_of_unread_times(path, rows[0])
    if any(row["task"].lower() in ("sti", "pcr") or "model_record" in row.cells for row in rows):
        lines = _read_questions(path, rows, faults)
    else:
        lines = _read_lines(path, rows, faults)
        if any(row["label"] or row["predicted"] for row in rows):
            cause = "with no `task` column, `label` and `predicted` are not read"
            warn(Fault(path, cause, "If one holds who is spoken to, name it `addressee`."))
    raise_if_any(sorted(faults, key=lambda fault: fault.line or 0))
    return lines


def _read_lines(path: Path, rows: list[Row], faults: list[Fault]) -> list[Line]:
    """A row for each line. Links go by the `line` column or, without one, by the rows' places."""
    has_links = any(row.optional("replies_to") for row in rows)
    lines, places = list[Line](), dict[float, int]()
    for place, row in enumerate(rows, 1):
        with at_line(faults, path, row.line):
            # `task` is whom's own in a table of answers, so the researcher's gets another name.
            line = _line(
                replace(row, unread=row.unread | {"own_task": row["task"]}) if row["task"] else row
            )
            if has_links and row["replies_to"] != UNLABELLED:
                line = with_reply(line, parse_target(row["replies_to"]), places)
            if has_links and ("line" not in row.cells or row.optional("line")):
                places[row.number("line") if row["line"] else place] = len(lines)
            lines.append(line)
    return lines


def render(lines: Sequence[Line], delimiter: str) -> str:
    has_links, variables = has_reply_labels(lines), variable_names(lines)

    def cells(number: int, line: Line) -> list[object]:
        said = line.start_or_none, line.end, line.speaker, labelled_text(line, addressee=False)
        target = UNLABELLED if line.replies_to is None else line.replies_to + 1
        link = (number, None if line.replies_to == NO_REPLY else target) if has_links else ()
        return [*said, line.addressee, *link, *map(dict(line.variables).get, variables)]

    header = ["start", "end", "speaker", "text", "addressee", *("line", "replies_to") * has_links]
    return csv_text([*header, *variables], starmap(cells, enumerate(lines, 1)), delimiter)


def render_brief(lines: Sequence[Line]) -> str:
    rows = ((line.start_or_none, line.speaker, labelled_text(line)) for line in lines)
    return csv_text(("start", "speaker", "text"), rows)


def _with_na_as_a_name(path: Path, rows: list[Row]) -> list[Row]:
    """NA is also someone's initials: a name if it speaks, unless it stands for a missing time.

    Nobody talks to themselves by name, so NA's own rows show where it means no label.
    """
    own = [row for row in rows if row["speaker"] == "NA"]
    is_player = own or any('"NA":' in row["probabilities"] for row in rows)
    if not is_player or any(row[column] == "NA" for row in rows for column in _TIMES):
        return rows
    own = own or rows
    cause = "NA is read as a speaker's name"
    warn(Fault(path, cause, "If it means that there is none, empty those cells.", own[0].line))
    missing = {column for column in ("addressee", "label") if all(r[column] == "NA" for r in own)}
    return [replace(row, never_missing=set(_NAME_COLUMNS) - missing) for row in rows]


def _with_bare_times(row: Row) -> Row:
    """A start may be in brackets, or be a span with its end, as NVivo's `0:02.0 - 0:05.5` is."""
    times = {"start": row["start"]}
    if span := TIME_SPAN.fullmatch(row["start"]):
        times = {"start": span[1], "end": row["end"] or span[2]}
    cells = row.cells | {key: cell.strip("[]() ") for key, cell in times.items()}
    return row if cells == row.cells else replace(row, cells=cells)


def _warn_of_unread_times(path: Path, row: Row) -> None:
    for heading, cell in row.unread.items():
        if re.search(r"(?i)time|start|begin|sec", heading) or re.match(r"\W?\d+:\d\d", cell):
            cause = f"the column {quoted(heading)} is not read, so the transcript has no times"
            warn(Fault(path, cause, how_to_name(["start"])))
            return


def _line(row: Row) -> Line:
    speaker = row.optional("speaker") or ""
    # A name pasted from a text transcript: `Ann:`, `**Ann:**`.
    speaker = re.sub(r"^(\*\*)?([^*:]+):?(?(1)\*\*):?$", r"\2", speaker)
    line = make_line(row.line, _time(row, "start"), _time(row, "end"), speaker, row["text"])
    line = with_addressee(line, bare_label(row.optional("addressee") or ""))
    for span, name in parse_referents(line.text, row.optional("referents") or "").items():
        line = with_referent(line, span, name)
    return replace(line, variables=(*own.items(),)) if (own := row.own_cells) else line


def _time(row: Row, column: str) -> float | None:
    if row.optional(column):
        return row.seconds(column)
    if row.optional(name := f"{column}_ms"):
        return checked_seconds(row.number(name) / 1000, f"`{name}`")
    return None


def _read_questions(path: Path, rows: list[Row], faults: list[Fault]) -> list[Line]:
    """The lines with the labels that a person gave, split where sentences have different ones."""
    corrections, parts = Corrections(path), []
    for joined in join_rows(path, rows, faults):
        line, by_sentence = joined.said, dict[Span, str]()
        for row in joined.rows:
            with at_line(faults, path, row.line):
                fields = {name: row.optional(name) or "" for name in QUESTION_COLUMNS}
                line = corrections.apply(line, fields, row.line, by_sentence)
        with at_line(faults, path, line.number):
            parts.append(split_by_addressee(line, by_sentence))
    corrections.report()
    return [] if faults else joined_parts(parts)


def _merged(first: Line, again: Line) -> Line:
    if (first.start, first.speaker, first.text) != (again.start, again.speaker, again.text):
        cause = f"this row repeats line {first.number} with another time, speaker or text"
        raise BadValue(cause, "Make the same change in both, or clear `line` in a new utterance.")
    for referent in again.referents:
        first = with_referent(first, (referent.start, referent.end), referent.name)
    return with_addressee(first, again.addressee)


def _check_clock(path: Path, rows: list[Row]) -> None:
    """Refuse times that would be read without a fault, in the wrong unit."""
    timed = [row for row in rows if row.optional("start")]
    starts = [row["start"] for row in timed]
    # Spreadsheets take a typed 01:30 for half past one, and save it as 1:30:00.
    stretched = [row for row in timed if re.fullmatch(r"\d+:\d\d:00", row["start"])]
    are_all = len(stretched) == len(timed) and len(set(starts)) > 2
    are_late = all(int(row["start"].split(":")[0][:9]) >= 24 for row in stretched)
    if are_all or (stretched and are_late and any(start.count(":") == 1 for start in starts)):
        row = stretched[-1]
        cause = (
            f"the time {quoted(row['start'])} looks like mm:ss that a spreadsheet took for hours"
        )
        fix = (
            "Write seconds, or format the column as text; for true whole minutes, write 0:05:00.0."
        )
        raise refuse(path, cause, fix, row.line)
    if starts and all(re.fullmatch(r"\d{1,12}", start) for start in starts):
        cells = (row[column] for row in timed for column in ("start", "end"))
        times = {int(cell[:12]) for cell in cells if cell.isdecimal()}
        gaps = [later - earlier for earlier, later in pairwise(sorted(times))]
        has_evidence = len(gaps) > 2 or (gaps and min(gaps) >= 5 * _LONGEST_USUAL_SECONDS)
        if has_evidence and median(gaps) > _LONGEST_USUAL_SECONDS:
            cause = f"times such as {starts[-1]} look like milliseconds, not seconds"
            in_ms = [f"{column}_ms" for column in ("start", "end") if timed[-1][column]]
            fix = f"{how_to_name(in_ms)} For seconds, write {starts[-1]}.0."
            raise refuse(path, cause, fix, timed[-1].line)
