"""The rows of a text file gathered into turns. Every row that opens none is accounted for."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.base.errors import Fault, InputError, raise_if_any, refuse, warn
from pipeline.base.text.faults import at_line, quoted
from pipeline.base.text.numbers import CLOCK, parse_time
from pipeline.talk.transcripts.formats.layouts import (
    TIME_OF_DAY,
    TextBlock,
    TextRow,
    ends_in_preposition,
)
from pipeline.talk.transcripts.formats.speakers import PAUSE, looks_like_name, split_interjections
from pipeline.talk.transcripts.formats.unspoken import cover_sheet, section_headings, signature
from pipeline.talk.transcripts.labels import make_line
from pipeline.talk.transcripts.types import Line

EXAMPLE = "Write each utterance as `Ann (00:12): words`."
NO_NAME = "?"  # how whom writes a line with no speaker and no time
_OPENS_WITH_A_TIME = re.compile(rf"([^\d:]{{0,60}}?(?:\d{{1,3}}\b)?)\W{{0,4}}(?<![\d:]){CLOCK}")
# A layout may leave this many rows unexplained, or a tenth as many as it has turns.
_FEW_ROWS = 2
_LONGEST_TITLE_ROWS = 20
_MOST_ROWS_A_TURN = 40


@dataclass
class TextBlocks:
    path: Path
    found: list[TextBlock] = field(default_factory=list)
    skipped: list[TextRow] = field(default_factory=list)
    _doubtful: list[TextRow] = field(default_factory=list)
    _unexplained: list[TextRow] = field(default_factory=list)

    def add_words(self, row: TextRow, is_doubtful: bool = False) -> None:
        """A row with no heading: a title, a footer, or more of the turn above."""
        if PAUSE.fullmatch(row.text):
            return
        if is_like_heading := _looks_like_heading(row.text):
            self._unexplained.append(row)
        if not self.found:
            self.skipped.append(row)
            return
        self.found[-1].rows.append(row)
        if is_doubtful or is_like_heading:
            self._doubtful.append(row)

    def set_aside_unspoken(self) -> None:
        """Move a cover sheet, section headings and programs' signatures to `skipped`."""
        cover = cover_sheet(self.found, has_title=bool(self.skipped))
        for block in cover:
            field_row = TextRow(block.number, f"{block.heading.name}: {block.heading.text or ''}")
            self.skipped += [field_row, *block.rows]
        del self.found[: len(cover)]
        self._skip({row for each in self.found for row in signature(each, self.found)})
        headings, doubtful = section_headings(self.found)
        # A row that may be an utterance with a damaged heading is never dropped.
        self._skip(set(headings) - set(self._doubtful))
        self._doubtful = sorted({*self._doubtful, *doubtful} - set(self.skipped))

    def doubt_later_rows(self) -> None:
        """For a table, in which an utterance seldom goes on below its own row."""
        self._doubtful = [row for block in self.found for row in block.rows]

    def _skip(self, rows: set[TextRow]) -> None:
        self.skipped += rows
        for block in self.found:
            block.rows = [row for row in block.rows if row not in rows]

    def lines(self, example: str, faults: list[Fault], mark: str | None = None) -> list[Line]:
        """`example` shows the file's layout in messages, and `mark` is its decimal mark."""
        lines = []
        for turn in self.found:
            heading = turn.heading
            with at_line(faults, self.path, turn.number):
                start = parse_time(heading.start, mark=mark) if heading.start else None
                end = parse_time(heading.end, mark=mark) if heading.end else None
                name = "" if heading.name == NO_NAME and not heading.start else heading.name
                for speaker, words in split_interjections(name, turn.text):
                    lines.append(make_line(turn.number, start, end, speaker, words))
        raise_if_any(sorted(faults, key=lambda fault: fault.line or 0))
        self.settle(example)
        return lines

    def settle(self, example: str) -> None:
        """Refuse the layout unless it explains nearly every row, and warn of those it does not."""
        body = len(self.found) + sum(len(turn.rows) for turn in self.found)
        allowed = max(min(_FEW_ROWS, len(self.found)), len(self.found) // 10)
        top = self.found[0].number if self.found else 0
        in_body = [row for row in self._unexplained if row.number > top]
        if len(in_body) > allowed:
            raise fits_no_layout(self.path, in_body, example)
        if len(self._unexplained) > allowed + _FEW_ROWS:  # a title may give a start and a length
            raise fits_no_layout(self.path, self._unexplained, example)
        if len(self.skipped) > max(_LONGEST_TITLE_ROWS, 3 * body):
            raise fits_no_layout(self.path, self.skipped, example)
        if body > _MOST_ROWS_A_TURN * len(self.found):
            longest = max(self.found, key=lambda turn: len(turn.rows))
            cause = f"the {len(longest.rows)} lines below this one name no speaker that whom finds"
            raise refuse(self.path, cause, EXAMPLE, longest.number)
        self._warn_of(self.skipped, "taken as a title, heading or footer")
        self._warn_of(self._doubtful, "joined to the utterance above")

    def _warn_of(self, rows: list[TextRow], fate: str) -> None:
        if not rows:
            return
        first, *others = sorted(rows, key=lambda row: row.number)
        cause = f"{len(rows)} line(s), such as {quoted(first.text)}, were {fate}"
        if others:
            listed = ", ".join(str(row.number) for row in others[:20])
            cause += f" (also {listed}{' and more' if others[20:] else ''})"
        fix = "If one is an utterance, start it as the others start."
        warn(Fault(self.path, cause, fix, first.number))


def fits_no_layout(path: Path, rows: list[TextRow], example: str | None = None) -> InputError:
    cause = f"{quoted(rows[0].text)} is in no layout that whom reads"
    if example:
        cause = f"{len(rows)} line(s), first {quoted(rows[0].text)}, do not fit `{example}`"
        cause += " as others do"
    if TIME_OF_DAY.search(rows[0].text):
        cause += ", and its time is the time of day"
    return refuse(path, cause, EXAMPLE, rows[0].number)


def _looks_like_heading(text: str) -> bool:
    """A time at the start of a row, or after what may be a name."""
    if not (match := _OPENS_WITH_A_TIME.match(text)):
        return False
    name = match[1].strip("*#_([ ")
    return not name or (
        looks_like_name(name) and not name[0].islower() and not ends_in_preposition(name)
    )
