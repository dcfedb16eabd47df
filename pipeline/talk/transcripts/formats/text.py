"""Plain text and Word files, which may hold any layout, a table or subtitles."""

import re
from collections.abc import Sequence
from pathlib import Path

from pipeline.base.errors import Fault
from pipeline.base.text.numbers import CLOCK, format_clock
from pipeline.base.text.text import tidy
from pipeline.corpus.columns import NamedColumns
from pipeline.talk.transcripts.formats import sheet, subtitles, tables
from pipeline.talk.transcripts.formats.headings import with_named_headings
from pipeline.talk.transcripts.formats.layouts import NAMELESS, OWN, TextRow, choose_layout
from pipeline.talk.transcripts.formats.named_text import named_turns
from pipeline.talk.transcripts.formats.speakers import carry_speakers, looks_like_name, split_prefix
from pipeline.talk.transcripts.formats.timed_text import timed_turns
from pipeline.talk.transcripts.formats.turns import NO_NAME, fits_no_layout
from pipeline.talk.transcripts.formats.unspoken import without_line_numbers
from pipeline.talk.transcripts.labels import labelled_text
from pipeline.talk.transcripts.types import Line, has_times

_DASHED_STAMP = re.compile(rf"\[{CLOCK}\] [-–] ")


def read(path: Path, source: list[str], columns: NamedColumns) -> list[Line]:
    rows = [TextRow(number, text) for number, row in enumerate(source, 1) if (text := tidy(row))]
    if not rows:
        return []
    if subtitles.looks_like_subtitles([row.text for row in rows]):
        return subtitles.read(path, source)
    if rows[0].text in ("@UTF8", "@Begin"):
        from pipeline.talk.transcripts.formats import chat

        return chat.read(path, source)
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
    lines = turns.lines(layout.example if layout else "Ann: words", faults)
    return lines if layout in (OWN, None) else carry_speakers(path, lines)


def render(lines: Sequence[Line]) -> str:
    rows = []
    for line in lines:
        if has_times(lines):
            clock = format_clock(line.start).removeprefix("00:").rstrip("0").rstrip(".")
            heading = f"{line.speaker} ({clock})"
        else:
            is_plain = looks_like_name(line.speaker) and line.speaker[0].isupper()
            is_plain = is_plain and split_prefix(f"{line.speaker}: ") == (line.speaker, "")
            heading = line.speaker if is_plain else f"[{line.speaker or NO_NAME}]"
        rows.append(f"{heading}: {labelled_text(line)}".strip() + "\n")
    return "".join(rows)


def _split_at_stamps(row: TextRow) -> list[TextRow]:
    """aTrain runs a speaker's sentences together: `[0:02] - words [0:04] - words`."""
    if not _DASHED_STAMP.match(row.text):
        return [row]
    return [
        TextRow(row.number, text) for text in re.split(f" (?={_DASHED_STAMP.pattern})", row.text)
    ]
