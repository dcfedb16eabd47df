"""A file's characters, whichever program saved it."""

import json
import math
import re
import unicodedata
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from pipeline.base.errors import Fault, refuse, warn
from pipeline.base.text.limits import MAX_FILE_BYTES, MAX_LINE_CHARACTERS, MAX_LINES

_SAVE_AS_UTF8 = "Save it as UTF-8 text."
_NARROW = ("utf_8", "cp1252")
_WIDE = ("utf_32", "utf_16", "utf_16_le", "utf_16_be")
# charset-normalizer's measure of unlikely characters. Finnish reaches 0.8 as Windows-1252, and
# Cyrillic, Greek or Chinese that is misread as it starts at 1.2.
_MOST_CHAOS = 1.0
_NOT_TEXT = {
    b"PK\x03\x04": "a Word, Excel or zip file",
    b"\xd0\xcf\x11\xe0": "a Word or Excel file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"\x1f\x8b": "compressed",
}
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|"  # the colours of text copied from a terminal
    "[\u0332\u0333]|"  # underlining, with which CHAT marks stress
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060"
    "\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    """The text with `\\n` line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    data = read_bytes(path, most_bytes)
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise refuse(path, f"this is {kind}, not plain text", "Save it as UTF-8 text or CSV.")
    text = _decode(data, path)
    if "\0" in text:
        raise refuse(path, "this is not a text file", _SAVE_AS_UTF8)
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    if text.count("\n") > MAX_LINES:
        raise refuse(path, f"it is over the limit of {MAX_LINES:,} lines", "Cut it into parts.")
    return text.replace("\ufeff", "").removesuffix("\x1a")


def read_lines(path: Path) -> list[str]:
    return checked_lines(path, read_text(path).split("\n"))


def checked_lines(path: Path, lines: list[str]) -> list[str]:
    if len(lines) > MAX_LINES + 1:
        raise refuse(path, f"it is over the limit of {MAX_LINES:,} lines", "Cut it into parts.")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_CHARACTERS:
            cause = f"this line has {len(line):,} characters; the limit is {MAX_LINE_CHARACTERS:,}"
            raise refuse(path, cause, "Check that the file kept its line breaks.", number)
    return lines


def parse_json(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"this is not valid JSON ({error.msg.lower()})"
        raise refuse(path, cause, "Correct it, or export it again.", error.lineno) from None
    except (RecursionError, ValueError):
        cause = "this JSON is nested too deeply, or has an endless number"
        raise refuse(path, cause, "Export it again.") from None


def trimmed(text: str) -> str:
    """One line with composed accents, no invisible characters and no space at its ends."""
    if text.isascii() and text.isprintable():  # most cells of a large table
        return text.strip()
    return unicodedata.normalize("NFC", re.sub(r"\s", " ", _INVISIBLE.sub("", text))).strip()


def tidy(text: str) -> str:
    """As `trimmed`, with single spaces."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def read_bytes(path: Path, most_bytes: int = MAX_FILE_BYTES) -> bytes:
    if not path.is_file():
        cause = "this is not a file" if path.exists() else "there is no such file"
        raise refuse(path, cause, "Check the path.")
    if (size := path.stat().st_size) > most_bytes:
        cause = f"the file has {size:,} bytes; the limit is {most_bytes:,}"
        raise refuse(path, cause, "Check that it is the right file, or cut it into parts.")
    try:
        return path.read_bytes()
    except OSError as error:
        raise refuse(path, f"it cannot be read ({error.strerror})", "Check its rights.") from None


def _decode(data: bytes, path: Path) -> str:
    # The library's own `best()` ranks by how natural a text looks. It takes a short Western file
    # for Chinese in UTF-16, and UTF-8 with a few invisible characters for Windows-1252.
    encodings = _WIDE if data.count(0) > len(data) // 100 else _NARROW
    readings = from_bytes(
        data, cp_isolation=list(encodings), threshold=math.inf, preemptive_behaviour=False
    )
    best = min(readings, key=lambda each: each.encoding == "cp1252", default=None)
    if best is None or (best.encoding == "cp1252" and best.chaos > _MOST_CHAOS):
        cause = "it is damaged, or its encoding is none of UTF-8, UTF-16, UTF-32 and Windows-1252"
        raise refuse(path, cause, _SAVE_AS_UTF8)
    if best.encoding == "cp1252" and best.chaos:
        fix = "If its accents come out wrong, save it as UTF-8."
        warn(Fault(path, "it is not UTF-8, and was read as Windows-1252", fix))
    return str(best)
