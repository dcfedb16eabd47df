"""Plain text and Word files, which may hold any layout, a table or subtitles."""

import re
from collections.abc import Sequence
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any
from pipeline.base.text.faults import at_line
from pipeline.base.text.numbers import CLOCK, format_clock, parse_time
from pipeline.base.text.text import read_lines, tidy
from pipeline.corpus.columns import NamedColumns
from pipeline.talk.transcripts.formats import sheet, tables
from pipeline.talk.transcripts.formats.cues import looks_like_subtitles
from pipeline.talk.transcripts.formats.headings import with_named_headings
from pipeline.talk.transcripts.formats.layouts import NAMELESS, OWN, TextRow, choose_layout
from pipeline.talk.transcripts.formats.named_text import named_turns
from pipeline.talk.transcripts.formats.speakers import (
    carry_speakers,
    looks_like_name,
    split_interjections,
    split_prefix,
)
from pipeline.talk.transcripts.formats.timed_text import timed_turns
from pipeline.talk.transcripts.formats.turns import TextBlocks, fits_no_layout
from pipeline.talk.transcripts.formats.unspoken import without_line_numbers
from pipeline.talk.transcripts.labels import labelled_text, make_line
from pipeline.talk.transcripts.types import NO_TIME, Line, has_times

# How whom writes a line with no speaker and no time.
_NO_NAME = "?"
_DASHED_STAMP = re.compile(rf"\[{CLOCK}\] [-–] ")


def read(path: Path, columns: NamedColumns) -> list[Line]:
    if path.suffix.lower() == ".docx":
        from pipeline.base.text.office import word_lines

        return _read(path, word_lines(path), columns)
    return _read(path, read_lines(path), columns)


def render(lines: Sequence[Line]) -> str:
    rows = []
    for line in lines:
        if has_times(lines):
            clock = format_clock(line.start).removeprefix("00:").rstrip("0").rstrip(".")
            heading = f"{line.speaker} ({clock})"
        else:
            is_plain = looks_like_name(line.speaker) and line.speaker[0].isupper()
            is_plain = is_plain and split_prefix(f"{line.speaker}: ") == (line.speaker, "")
            heading = line.speaker if is_plain else f"[{line.speaker or _NO_NAME}]"
        rows.append(f"{heading}: {labelled_text(line)}".strip() + "\n")
    return "".join(rows)


def _read(path: Path, source: list[str], columns: NamedColumns) -> list[Line]:
    rows = [TextRow(number, text) for number, row in enumerate(source, 1) if (text := tidy(row))]
    if not rows:
        return []
    if looks_like_subtitles([row.text for row in rows]):
        from pipeline.talk.transcripts.formats import subtitles

        return subtitles.read(path, source)
    if rows[0].text in ("@UTF8", "@Begin"):
        from pipeline.talk.transcripts.formats import chat

        return chat.read(path)
    if sheet.is_transcript(table := with_named_headings(path, source, columns)):
        return sheet.read_table(path, table)
    if (lines := tables.read_if_table(path, source)) is not None:
        return lines
    rows, page_furniture = without_line_numbers(rows)
    rows = [part for row in rows for part in _split_at_stamps(row)]
    faults: list[Fault] = []
    layout = choose_layout(rows)
    turns = timed_turns(path, rows, layout, faults) if layout else named_turns(path, rows)
    if turns is None:
        if 4 * sum(bool(NAMELESS.heading([row])) for row in rows) < len(rows):
            timed = [row for row in rows if re.search(r"\d:\d", row.text)]
            raise fits_no_layout(path, timed if 10 * len(timed) > len(rows) else rows)
        turns = timed_turns(path, rows, layout := NAMELESS, faults)
    turns.skipped += page_furniture
    lines = _lines(turns, faults)
    raise_if_any(sorted(faults, key=lambda fault: fault.line or 0))
    turns.settle(layout.example if layout else "Ann: words")
    return lines if layout in (OWN, None) else carry_speakers(path, lines)


def _split_at_stamps(row: TextRow) -> list[TextRow]:
    """aTrain runs a speaker's sentences together: `[0:02] - words [0:04] - words`."""
    if not _DASHED_STAMP.match(row.text):
        return [row]
    return [
        TextRow(row.number, text) for text in re.split(f" (?={_DASHED_STAMP.pattern})", row.text)
    ]


def _lines(turns: TextBlocks, faults: list[Fault]) -> list[Line]:
    lines = []
    for turn in turns.found:
        heading = turn.heading
        with at_line(faults, turns.path, turn.number):
            start = parse_time(heading.start) if heading.start else NO_TIME
            end = parse_time(heading.end) if heading.end else None
            name = "" if heading.name == _NO_NAME and not heading.start else heading.name
            for speaker, words in split_interjections(name, turn.text):
                lines.append(make_line(turn.number, start, end, speaker, words))
    return lines
