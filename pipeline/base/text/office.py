"""The text of Word and Excel files, as lines in which a tab parts the cells of a table's row."""

import csv
import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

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
_CELL_REFERENCE = re.compile(rb"\sr\s*=\s*[\"']([A-Za-z]{0,7})(\d{1,12})")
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
        if not data.startswith(_OLD_OFFICE):
            _check_unpacked_size(path, data)
            _check_extent(path, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            each.name: _sheet_lines(book.get_sheet_by_name(each.name))
            for each in book.sheets_metadata
            if each.visible == SheetVisibleEnum.Visible
        }
    except (*_DAMAGE, CalamineError):
        raise _unreadable(path, "an Excel", ".xlsx") from None
    return {name: checked_lines(path, lines) for name, lines in sheets.items() if lines}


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


def _check_extent(path: Path, data: bytes) -> None:
    """calamine holds a sheet as a full rectangle, so one stray cell far away fills the memory."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    for name in archive.namelist():
        if "worksheets/" not in name:
            continue
        # Formatted cells that are empty, `<c r="XFD1" s="1"/>`, take no room.
        filled = re.sub(rb"<(?:\w+:)?(?:c|row)\b[^<>]*/>", b"", archive.read(name))
        rows, letters = 0, b"A"
        for match in _CELL_REFERENCE.finditer(filled):
            rows = max(rows, int(match[2]) if match[1] else 0)
            letters = max(letters, match[1].upper(), key=lambda each: (len(each), each))
        columns = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
        if rows * columns > MAX_CELLS:
            cause = f"a sheet reaches {letters.decode()}{rows}; the limit is {MAX_CELLS:,} cells"
            raise refuse(path, cause, "Clear the cells outside the table.")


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


def _sheet_lines(sheet: Any) -> list[str]:
    rows = sheet.to_python(skip_empty_area=False)
    # A name merged down over several rows stands on each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return list(_as_tsv(map(_cell_text, row) for row in rows))


def _as_tsv(rows: Iterable[Iterable[str]]) -> Iterator[str]:
    for row in rows:
        out = io.StringIO()
        csv.writer(out, delimiter="\t", lineterminator="").writerow(row)
        yield out.getvalue()


def _cell_text(cell: object) -> str:
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    if isinstance(cell, datetime.timedelta):
        return format_clock(cell.total_seconds()).removesuffix(".000")
    if isinstance(cell, float):
        return f"{cell:.6f}".removesuffix(".000000") if cell % 1 == 0 else repr(round(cell, 6))
    return tidy(str(cell))
