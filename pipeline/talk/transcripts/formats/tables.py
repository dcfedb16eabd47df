"""Tables with no header, whose columns are recognised by what they hold, and ELAN's exports."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median

from pipeline.base.errors import Fault, raise_if_any, refuse, warn
from pipeline.base.text.faults import BadValue, at_line
from pipeline.base.text.numbers import (
    CLOCK,
    TIME_SPAN,
    TIMECODE,
    decimal_mark,
    parse_number,
    parse_time,
)
from pipeline.base.text.text import tidy
from pipeline.talk.transcripts.formats.layouts import Heading, TextBlock, TextRow
from pipeline.talk.transcripts.formats.speakers import looks_like_name, split_prefix
from pipeline.talk.transcripts.formats.tiers import Annotation, Tier, read_tiers, with_parents
from pipeline.talk.transcripts.formats.turns import TextBlocks
from pipeline.talk.transcripts.types import Line

_TIME = re.compile(rf"[(\[]?({TIMECODE}|{CLOCK}|\d+(?:[.,]\d+)?)[)\]]?:?")
_ELAN_HEADING = re.compile(r"(Begin Time|End Time|Duration)(?: - \S+)?")
_MOSTLY = 0.7  # the share of a column's cells that must be of its kind
_EXAMPLE = "0:12⇥Ann⇥words"
_Cells = dict[int, list[str]]  # by line number


def read_if_table(path: Path, source: list[str], needs_times: bool = False) -> list[Line] | None:
    """None where the lines are no table."""
    rows = {n: _cells(row) for n, row in enumerate(source, 1) if tidy(row)}
    widths = Counter(len(cells) for cells in rows.values() if len(cells) > 1)
    if 2 * widths.total() < len(rows) or not widths:
        return None
    for number, cells in list(rows.items())[:5]:
        if any(map(_ELAN_HEADING.fullmatch, cells)):
            return _column_per_tier(path, cells, {n: c for n, c in rows.items() if n > number})
    width = widths.most_common(1)[0][0]
    return _without_header(path, rows, width, needs_times)


def _cells(row: str) -> list[str]:
    try:
        cells = next(csv.reader([row.rstrip(" ")], delimiter="\t", strict=True))
    except csv.Error:
        cells = row.split("\t")
    spans = ((tidy(cell), TIME_SPAN.fullmatch(cell.strip())) for cell in cells)
    return [part for cell, span in spans for part in (span.groups() if span else [cell])]


def _without_header(path: Path, rows: _Cells, width: int, needs_times: bool) -> list[Line] | None:
    columns = list(zip(*(cells for cells in rows.values() if len(cells) == width), strict=True))
    times = [place for place, cells in enumerate(columns) if _holds_times(cells)]
    worded = [
        place
        for place, cells in enumerate(columns)
        if any(cells) and not _mostly(cells, _TIME) and not _mostly(cells, re.compile(r".*\.\w{3}"))
    ]
    if not worded:
        return None
    # In ELAN's export, a row has the tier and its participant, then the times, then the words.
    has_times_between = len(times) > 1 and times[0] == 2 and times[-1] < width - 1
    is_elan = has_times_between and worded[0] == 0 and all(map(_holds_names, columns[:2]))
    if not (possible := [p for p in worded if p > 2] if is_elan else worded[1:] or worded):
        return []
    # ELAN may add the file's name after the words, and a person their codes.
    text = max(possible, key=lambda place: sum(map(len, set(columns[place]))))
    names = [place for place in worded if place < text and _holds_names(columns[place])]
    has_clock = any(re.search(r"\d:\d", cell) for place in names for cell in columns[place])
    if has_clock or (not names and (not times or re.search(":", columns[times[0]][0]))):
        return None  # a layout of text, typed with tabs
    if not times and (needs_times or width > 3 or _mostly(columns[text], re.compile(r"\W?\d+:.*"))):
        return None
    if unread := [p for p in worded if p != text and p not in names[: 2 if is_elan else 1]]:
        cause = f"with no header, column {unread[0] + 1} is not read"
        warn(Fault(path, cause, "Add a row that names the columns: start, speaker, text."))
    start, end = _start_and_end(path, columns, times, is_elan)
    turns = TextBlocks(path)
    for number, cells in rows.items():
        padded = cells + [""] * width
        clocks = ["" if place is None else padded[place].strip("[]():") for place in (start, end)]
        is_untimed = start is not None and not re.search(r"\d", clocks[0])
        if len(cells) <= text or (is_untimed and (clocks[0] or is_elan or not cells[text])):
            turns.add_words(TextRow(number, tidy(" ".join(cells))), is_doubtful=len(cells) > 1)
            continue
        if len(cells) < width and all(columns[-1]):
            cause = f"this row has {len(cells)} cells, where the others have {width}"
            raise refuse(path, cause, "Put a tab between each two.", number)
        name = cells[names[0]].rstrip(":").strip("*") if names else ""
        words = " ".join([cells[text], *cells[width:]])
        turns.found.append(TextBlock(number, Heading(name, clocks[0], clocks[1], words)))
    if not turns.found:
        return None
    turns.set_aside_unspoken()
    turns.doubt_later_rows()
    mark = decimal_mark((turn.heading.start for turn in turns.found), default=None)
    if is_elan and start is not None:
        tiers = _tiers(turns, rows, all(map(str.isdecimal, columns[start])), mark)
        turns.settle(_EXAMPLE)
        return read_tiers(path, with_parents(tiers))
    # A row with no name continues the speaker above, as in Rev's transcripts.
    for above, turn in pairwise(turns.found):
        turn.heading = replace(turn.heading, name=turn.heading.name or above.heading.name)
    return turns.lines(_EXAMPLE, [], mark)


def _mostly(cells: Sequence[str], pattern: re.Pattern[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return bool(filled) and sum(bool(pattern.fullmatch(c)) for c in filled) >= _MOSTLY * len(filled)


def _holds_times(cells: Sequence[str]) -> bool:
    """Whole numbers that count up by one are the rows' numbers."""
    numbers = [int(cell[:12]) for cell in cells if cell.isdecimal()]
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    are_row_numbers = bool(steps) and steps.count(1) >= _MOSTLY * (len(cells) - 1)
    return _mostly(cells, _TIME) and not are_row_numbers


def _holds_names(cells: Sequence[str]) -> bool:
    counts = Counter(cell.rstrip(":") for cell in cells if cell)
    named = sum(
        count
        for name, count in counts.items()
        if (count > 1 or looks_like_name(name)) and not split_prefix(name)
    )
    return named >= _MOSTLY * counts.total()


def _start_and_end(
    path: Path, columns: list[tuple[str, ...]], times: list[int], is_elan: bool
) -> tuple[int | None, int | None]:
    """ELAN writes the start, the end and the length, each in up to four ways."""
    if not times:
        return None, None

    def style(place: int) -> tuple[bool, bool]:
        return any(":" in c for c in columns[place]), all(map(str.isdecimal, columns[place]))

    start = next((place for place in times if style(place)[0]), times[0])
    end = next((place for place in times if place > start and style(place) == style(start)), None)
    if style(start)[1] and not is_elan and len(columns[start]) > 1:
        numbers = sorted(int(cell[:12]) for cell in columns[start])
        if median(later - earlier for earlier, later in pairwise(numbers)) > 200:
            cause = f"times such as {numbers[-1]} look like milliseconds, not seconds"
            raise refuse(path, cause, "Add a row that names the columns, with `start_ms`.")
    return start, end


def _tiers(turns: TextBlocks, rows: _Cells, in_milliseconds: bool, mark: str | None) -> list[Tier]:
    """ELAN's export with a row per annotation, which starts with its tier and its participant."""
    faults: list[Fault] = []
    tiers: dict[str, Tier] = {}
    for turn in turns.found:
        heading, number = turn.heading, turn.number
        tier = tiers.setdefault(heading.name, Tier(heading.name, number, [], rows[number][1]))
        with at_line(faults, turns.path, number):
            start = _milliseconds(heading.start, in_milliseconds, mark)
            end = _milliseconds(heading.end, in_milliseconds, mark) if heading.end else None
            tier.annotations.append(Annotation(str(number), number, turn.text, start, end))
    raise_if_any(faults)
    return list(tiers.values())


def _milliseconds(cell: str, in_milliseconds: bool, mark: str | None) -> int:
    if in_milliseconds:
        return round(parse_number(cell, "the time", mark))
    return round(parse_time(cell, mark=mark) * 1000)


def _column_per_tier(path: Path, header: list[str], rows: _Cells) -> list[Line]:
    """ELAN's export with "separate column for each tier"."""

    def milliseconds(cells: list[str], heading: str) -> int | None:
        place = next((p for p, name in enumerate(header) if name.startswith(heading)), None)
        if place is None:
            return None
        return _milliseconds(cells[place], header[place].endswith("- msec"), ".")

    tiers = {
        place: Tier(name, None, [])
        for place, name in enumerate(header)
        if name and not _ELAN_HEADING.fullmatch(name) and name not in ("File", "File Path")
    }
    faults: list[Fault] = []
    for number, cells in rows.items():
        with at_line(faults, path, number):
            if any(cells[len(header) :]):
                raise BadValue("this row has more cells than the header", "Export it again.")
            cells = cells + [""] * len(header)
            start, end = milliseconds(cells, "Begin Time"), milliseconds(cells, "End Time")
            for place, tier in tiers.items():
                if cells[place]:
                    key = f"{number}.{place:04}"
                    tier.annotations.append(Annotation(key, number, cells[place], start, end))
    raise_if_any(faults)
    return read_tiers(path, with_parents(list(tiers.values())))
