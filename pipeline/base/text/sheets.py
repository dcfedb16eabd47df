"""CSV and TSV files as spreadsheets and people save them."""

import csv
import difflib
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from pipeline.base.errors import Fault, InputError, refuse, warn
from pipeline.base.files import write_text
from pipeline.base.text.faults import BadValue, at_line, listed, quoted
from pipeline.base.text.numbers import decimal_mark, parse_number, parse_time
from pipeline.base.text.text import read_lines, tidy, trimmed

# A column's name, and the other headings that it goes by.
Columns = Mapping[str, Sequence[str]]
# What a refusal tells the user to do, given the columns that were not found.
HeaderFix = Callable[[list[str]], str]

NOT_READ = "(not read)"  # a heading that takes the place of one that the user ruled out
WORKBOOK_SUFFIXES = (".xlsx", ".xls")
_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 50
# A spreadsheet would run this as a formula; an apostrophe in front keeps it text.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_RULE = re.compile(r":?---[-:]*")  # under the header of a Markdown table
# These name a column only where no other heading does.
_WEAK_HEADINGS = ("tier", "character", "speakers", "said", "dialog", "starts", "sentence")
_MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "\\n"}


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    decimal_mark: str | None
    unread: dict[str, str] = field(default_factory=dict)  # the other cells, by their heading
    never_missing: Collection[str] = ()  # columns in which NA is a name

    def __getitem__(self, column: str) -> str:
        """Empty where the file has no such column. A game's name is a file's, space for space."""
        cell = self.cells.get(column, "")
        return " ".join(cell.split()) if cell and column != "game" else cell

    def optional(self, column: str) -> str | None:
        """None for an empty cell, and for what R, pandas and people put in one."""
        if not self.cells.get(column):
            return None
        if (cell := self[column]).lower() not in _MISSING:
            return cell or None
        is_name = cell in ("Nan", "Na") or (cell == "NA" and column in self.never_missing)
        return cell if is_name else None

    @property
    def own_cells(self) -> dict[str, str]:
        """The filled cells of the columns that are the researcher's own."""
        cells = ((name, " ".join(cell.split())) for name, cell in self.unread.items())
        return {name: cell for name, cell in cells if cell and name not in ("", NOT_READ)}

    def number(self, column: str) -> float:
        return parse_number(self[column], f"`{column}`", self.decimal_mark)

    def seconds(self, column: str) -> float:
        return parse_time(self[column], f"`{column}`", self.decimal_mark)


def _rename(missing: list[str]) -> str:
    return f"Start the file with a header row that names each of these once: {', '.join(missing)}."


def read_sheet(
    path: Path,
    columns: Columns,
    required: Sequence[str],
    faults: list[Fault],
    numeric: Collection[str] = (),
    lines: list[str] | None = None,
    fix: HeaderFix = _rename,
) -> list[Row]:
    """The rows under the header. One that does not fit the header is added to `faults` instead.

    If `lines` are given, they are read in place of the file.
    """
    lines = read_lines(path) if lines is None else lines
    delimiter, top, header = _find_header(path, lines, columns, required, fix)
    if title := sorted({index for index, _, _ in possible_headers(lines[:top])}):
        cause = f"{len(title)} line(s) above the header were taken as a title"
        warn(Fault(path, cause, "Move any data below the header.", title[0] + 1))
    places = _place_columns(path, top + 1, header, columns, fix)
    others = [place for place in range(len(header)) if place not in places.values()]
    records = []
    for line, cells in _records(path, lines[top + 1 :], top + 2, delimiter):
        if any(cells) and cells != header and not _RULE.fullmatch("".join(cells)):
            with at_line(faults, path, line):
                if path.suffix.lower() not in WORKBOOK_SUFFIXES:  # their cells are never split
                    _check_width(cells, header, delimiter)
                padded = cells + [""] * len(header)
                named = {name: padded[place] for name, place in places.items()}
                records.append((line, named, {header[place]: padded[place] for place in others}))
    numbers = [cells[name] for _, cells, _ in records for name in numeric if name in cells]
    # Semicolons are how spreadsheets save in the places that write decimal commas.
    has_commas = delimiter == ";" and any("," in number for number in numbers)
    mark = decimal_mark(numbers, default="," if has_commas else None)
    return [Row(line, cells, mark, unread) for line, cells, unread in records]


def has_header(lines: list[str], columns: Columns, required: Sequence[str]) -> bool:
    """Whether text that may be anything is a table with these columns."""
    try:
        delimiter, top, _ = _find_header(Path(), lines, columns, required, _rename)
    except InputError:
        return False
    below = [line for line in lines[top + 1 :] if line.strip()]
    return 2 * sum(delimiter in line for line in below) >= len(below)


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """None is an empty cell. Pass numbers as numbers: the string "-1" is guarded as text."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(_guarded, header))
    writer.writerows(map(_guarded, row) for row in rows)
    return out.getvalue()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a whole file or none, in which no text is a formula. `.tsv` gets tabs."""
    write_text(path, csv_text(header, rows, "\t" if path.suffix.lower() == ".tsv" else ","))


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    if (cell := trimmed(cell))[:1] not in ("=", "'"):
        return cell
    if literal := re.fullmatch(r'="([^"]*)"', cell):  # how exports keep the zeros of 007
        return literal[1]
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def possible_headers(lines: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each of the first lines, cut at each delimiter: its index, the delimiter and the cells."""
    filled = ((index, line) for index, line in enumerate(lines) if re.search(r"\w", line))
    for index, line in islice(filled, _HEADER_WITHIN_LINES):
        for delimiter in () if re.match(r'"?sep=', line, re.IGNORECASE) else _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            yield index, delimiter, [tidy(cell) for cell in cells]


def _find_header(
    path: Path, lines: list[str], columns: Columns, required: Sequence[str], fix: HeaderFix
) -> tuple[str, int, list[str]]:
    """The delimiter, the index of the header's line, and its cells."""
    known = {name: set(map(heading_key, (name, *columns[name]))) for name in required}
    tried: list[tuple[list[str], int, list[str]]] = []
    for index, delimiter, cells in possible_headers(lines):
        keys = set(map(heading_key, cells))
        missing = [name for name in required if not known[name] & keys]
        if not missing:
            return delimiter, index, cells
        tried.append((missing, index, cells))
    if not tried:
        raise refuse(path, "there is no header row", _rename(list(required)))
    missing, index, cells = min(tried, key=lambda each: (len(each[0]), -_short_cells(each[2])))
    cause = f"the header has no {' or '.join(f'`{name}`' for name in missing)} column"
    cause += f"; its headings are {listed(cells)}"
    if len(missing) == len(required):
        cause = f"there is no header row that whom knows; this row has {listed(cells)}"
    raise refuse(path, cause, fix(missing), index + 1)


def _short_cells(cells: list[str]) -> int:
    """How many cells could be headings, up to the two that tell a header from a title."""
    return min(sum(bool(re.fullmatch(r"[^\W\d].{0,40}", cell)) for cell in cells), 2)


def _place_columns(
    path: Path, line: int, header: list[str], columns: Columns, fix: HeaderFix
) -> dict[str, int]:
    keys = [heading_key(cell) for cell in header]
    places = {}
    for name, others in columns.items():
        known = set(map(heading_key, others))
        found = [place for place, key in enumerate(keys) if key == heading_key(name)]
        found = found or [place for place, key in enumerate(keys) if key in known]
        if len(found) > 1:
            found = [place for place in found if keys[place] not in _WEAK_HEADINGS] or found
        # ELAN writes one time in several ways: "Begin Time - hh:mm:ss.ms", "Begin Time - ss.msec".
        if len({header[place].partition(" - ")[0] for place in found}) == 1 and all(
            " - " in header[place] for place in found
        ):
            found = found[:1]
        if len(found) > 1:
            both = " and ".join(quoted(header[place]) for place in found[:2])
            raise refuse(path, f"the columns {both} could each be `{name}`", fix([name]), line)
        if found:
            places[name] = found[0]
    absent = [name for name in columns if name not in places]
    for place, cell in enumerate(header):
        meant = difflib.get_close_matches(cell.lower()[:40], absent, n=1, cutoff=0.75)
        if meant and place not in places.values():
            cause = f"the column {quoted(cell)} is not read"
            warn(Fault(path, cause, f"If it is `{meant[0]}`, name it so.", line))
    return places


def _records(
    path: Path, lines: list[str], first: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line and its cells."""
    records, line = [], first
    reader = csv.reader(
        (f"{text.rstrip(' ')}\n" for text in lines),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
    )
    try:
        for cells in reader:
            if any("\n" in cell and _holds_a_row(cell, cells, delimiter) for cell in cells):
                raise csv.Error
            records.append((line, cells))
            line = first + reader.line_num
    except csv.Error:
        if delimiter != "\t":
            fix = 'Put the whole cell in quotes, and double each quote inside it: "a ""b"" c".'
            raise refuse(path, "a quote in this row does not close its cell", fix, line) from None
        # Many programs write tab-separated text with no quoting, where a quote is only a quote.
        records = [(number, text.split("\t")) for number, text in enumerate(lines, first)]
    for line, cells in records:
        yield line, [cell and _unguarded(cell) for cell in cells]


def _holds_a_row(cell: str, cells: list[str], delimiter: str) -> bool:
    """Whether two stray quotes have joined rows, rather than a cell having a line break."""
    below = [line.split(delimiter) for line in cell.split("\n")[1:]]
    if delimiter == "\t":
        return any(len(parts) > 1 for parts in below)
    time = re.compile(r"\d[\d:.]*")
    return any(
        len(parts) > 2 and time.fullmatch(part) and time.fullmatch(own)
        for parts in below
        for part, own in zip(parts, cells, strict=False)
    )


def _check_width(cells: list[str], header: list[str], delimiter: str) -> None:
    width = max(place for place, cell in enumerate(header, 1) if cell)
    if any(cells[width:]):
        cause = f"this row has more cells than the header's {width}"
        raise BadValue(cause, f"Put quotes around a cell that holds {delimiter!r}.")
