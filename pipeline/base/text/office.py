"""The text of Word and Excel files, as lines in which tabs separate the cells of a table's row."""

import csv
import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path
from typing import Any

from lxml import etree

from pipeline.base.errors import InputError, refuse
from pipeline.base.text.limits import MAX_CELLS, MAX_UNPACKED_BYTES
from pipeline.base.text.numbers import format_clock
from pipeline.base.text.text import checked_lines, read_bytes, tidy

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tracked deletions, tab stops, and the second copy of a text box.
_NOT_SHOWN = ("del", "moveFrom", "pPr", "Fallback")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".emf", ".wmf", ".tif", ".tiff", ".bmp")
_PICTURES_TO_TEXT = 4  # pictures may unpack to this many times the limit on text
_CELL_REFERENCE = re.compile(r"([A-Za-z]{1,7})(\d{1,12})")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)


def word_lines(path: Path) -> list[str]:
    """The body as Word shows it with every tracked change accepted."""
    import docx

    data = read_bytes(path)
    try:
        _check_unpacked_size(path, data)
        # `Paragraph.text` would leave out tracked insertions and content controls.
        text = _shown_text(docx.Document(io.BytesIO(data)).element.body)
    except (*_DAMAGE, KeyError, SyntaxError, AttributeError, TypeError):
        raise _unreadable(path, "a Word", ".docx") from None
    return checked_lines(path, text.split("\n"))


def workbook_lines(path: Path) -> dict[str, list[str]]:
    """Each visible sheet that holds anything, by name, as the lines of a TSV file."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    data = read_bytes(path)
    try:
        if data.startswith(_OLD_OFFICE):
            _check_old_workbook(path, data)
        else:
            _check_unpacked_size(path, data)
            _check_expanded_size(path, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            each.name: _sheet_lines(path, book.get_sheet_by_name(each.name))
            for each in book.sheets_metadata
            if each.visible == SheetVisibleEnum.Visible
        }
    except (*_DAMAGE, CalamineError, etree.LxmlError):
        raise _unreadable(path, "an Excel", ".xlsx") from None
    return {name: checked_lines(path, lines) for name, lines in sheets.items() if any(lines)}


def _unreadable(path: Path, kind: str, suffix: str) -> InputError:
    cause = f"it is damaged, locked with a password, or not {kind} file"
    return refuse(path, cause, f"Open it, and save it as {suffix} with no password.")


def _check_unpacked_size(path: Path, data: bytes) -> None:
    """zipfile never unpacks more than a part declares, and fails on a part that has more."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = archive.infolist()
    text = sum(part.file_size for part in parts if not part.filename.lower().endswith(_PICTURES))
    size = max(text, sum(part.file_size for part in parts) // _PICTURES_TO_TEXT)
    if size > MAX_UNPACKED_BYTES:
        cause = f"unpacked, it is over the limit of {MAX_UNPACKED_BYTES:,} bytes"
        raise refuse(path, cause, "Check that it is the right file, or cut it into parts.")
    if archive.testzip():
        raise zipfile.BadZipFile


def _check_expanded_size(path: Path, data: bytes) -> None:
    """calamine holds a sheet as a full rectangle, and copies a shared string into each cell."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = [name for name in archive.namelist() if name.lower().endswith(".xml")]
    lengths: dict[str, int] = {}
    for name in (name for name in parts if "sharedstrings" in name.lower()):
        for place, item in enumerate(_elements(archive, name, "si")):
            lengths[str(place)] = sum(map(len, item.itertext()))
    cells = characters = 0
    for name in (name for name in parts if "worksheets/" in name):
        height = width = 0
        for row, column, cell in _filled_cells(_elements(archive, name, "row")):
            height, width = max(height, row), max(width, column)
            _check_cells(path, cells + height * width, cell.get("r") or f"row {row}")
            if cell.get("t") == "s":
                characters += lengths.get(cell.findtext("{*}v", "").strip(), 0)
                _check_characters(path, characters)
        cells += height * width


def _check_old_workbook(path: Path, data: bytes) -> None:
    """The same for .xls. xlrd shares its strings and pads no rows, so it can measure first."""
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, ragged_rows=True, logfile=io.StringIO())
    except Exception as error:  # On a damaged file, xlrd raises almost any kind.
        raise ValueError from error
    cells = characters = 0
    for sheet in book.sheets():
        cells += sheet.nrows * sheet.ncols
        _check_cells(path, cells, xlrd.cellname(sheet.nrows - 1, max(sheet.ncols - 1, 0)))
        for row in range(sheet.nrows):
            characters += sum(len(cell) for cell in sheet.row_values(row) if isinstance(cell, str))
            _check_characters(path, characters)


def _elements(archive: zipfile.ZipFile, part: str, tag: str) -> Iterator[Any]:
    with archive.open(part) as file:
        for _, element in etree.iterparse(file, tag=f"{{*}}{tag}", resolve_entities=False):
            yield element
            element.clear()


def _filled_cells(rows: Iterable[Any]) -> Iterator[tuple[int, int, Any]]:
    """Each cell that holds anything, after its row and column. A cell need not give its place."""
    row = 0
    for element in rows:
        row, column = int(element.get("r", row + 1)), 0
        for cell in element:
            column += 1
            if place := _CELL_REFERENCE.fullmatch(cell.get("r", "")):
                row, column = int(place[2]), _column_number(place[1].upper())
            if len(cell):
                yield row, column, cell


def _column_number(letters: str) -> int:
    return reduce(lambda number, letter: 26 * number + ord(letter) - ord("A") + 1, letters, 0)


def _check_cells(path: Path, cells: int, reached: str) -> None:
    if cells > MAX_CELLS:
        cause = f"a sheet reaches {reached}; the limit is {MAX_CELLS:,} cells"
        raise refuse(path, cause, "Clear the cells outside the table.")


def _check_characters(path: Path, characters: int) -> None:
    if characters > MAX_UNPACKED_BYTES:
        cause = f"its cells hold more than the limit of {MAX_UNPACKED_BYTES:,} characters"
        raise refuse(path, cause, "Remove the text that is repeated or merged over many cells.")


def _shown_text(element: Any) -> str:
    tag = str(element.tag).rpartition("}")[2]
    if tag in _NOT_SHOWN:
        return ""
    if element.tag == f"{_WORD}t":
        return element.text or ""
    parts = [_shown_text(child) for child in element]
    if tag == "tr":
        cells = [
            text
            for child, text in zip(element, parts, strict=True)
            if child.tag in (f"{_WORD}tc", f"{_WORD}sdt")
        ]
        filled = [cell for cell in cells if cell.strip()]
        # One filled cell is a box around paragraphs, and not a row of a table.
        return filled[0] if len(filled) == 1 else "\t".join(map(tidy, cells)) + "\n"
    return _CHARACTERS.get(tag, "".join(parts)) + ("\n" if tag == "p" else "")


def _sheet_lines(path: Path, sheet: Any) -> list[str]:
    rows = sheet.to_python(skip_empty_area=False)
    characters = 0
    # A name merged down over several rows stands on each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if below := rows[top + 1 : bottom + 1]:
            value = rows[top][left : left + 1]
            _check_characters(path, characters := characters + len(below) * len(str(value)))
            for row in below:
                row[left : left + 1] = value
    return [
        _as_tsv(map(_cell_text, row)) if any(cell != "" for cell in row) else "" for row in rows
    ]


def _as_tsv(cells: Iterable[str]) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter="\t", lineterminator="").writerow(cells)
    return out.getvalue()


def _cell_text(cell: object) -> str:
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    if isinstance(cell, datetime.timedelta):
        return format_clock(cell.total_seconds()).removesuffix(".000")
    if isinstance(cell, float):
        return f"{cell:.6f}".removesuffix(".000000") if cell % 1 == 0 else repr(round(cell, 6))
    return tidy(str(cell))
