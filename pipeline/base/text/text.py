"""A file's characters, whichever program saved it."""

import codecs
import json
import re
import unicodedata
from pathlib import Path
from typing import Any

from pipeline.base.errors import refuse
from pipeline.base.text.limits import MAX_FILE_BYTES, MAX_LINE_CHARACTERS, MAX_LINES

_SAVE_AS_UTF8 = "Save it as UTF-8 text."
# UTF-32 comes first, because its mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a Word, Excel or zip file",
    b"\xd0\xcf\x11\xe0": "a Word or Excel file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"\x1f\x8b": "compressed",
}
# What Cyrillic, Greek, East Asian and old Mac text looks like when read as Windows-1252.
_NOT_WESTERN = re.compile(r"[À-ÿ]{4}|[^\x00-\x7f\xa0]{6}|[a-z][ŽŠŸƒˆ‡Õ]|[a-z]š\b")
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|"  # the colours of text copied from a terminal
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060"
    "\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def read_text(path: Path) -> str:
    """The text with `\\n` line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    text = _decode(_read_bytes(path), path)
    if "\0" in text:
        raise refuse(path, "this is not a text file", _SAVE_AS_UTF8)
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    if text.count("\n") > MAX_LINES:
        raise refuse(path, f"it is over the limit of {MAX_LINES:,} lines", "Cut it into parts.")
    return text.replace("\ufeff", "").removesuffix("\x1a")


def read_lines(path: Path) -> list[str]:
    lines = read_text(path).split("\n")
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
    return unicodedata.normalize("NFC", re.sub(r"\s", " ", _INVISIBLE.sub("", text))).strip()


def tidy(text: str) -> str:
    """As `trimmed`, with single spaces."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def _read_bytes(path: Path) -> bytes:
    if not path.is_file():
        cause = "this is not a file" if path.exists() else "there is no such file"
        raise refuse(path, cause, "Check the path.")
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        cause = f"the file has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}"
        raise refuse(path, cause, "Check that it is the right file, or cut it into parts.")
    try:
        data = path.read_bytes()
    except OSError as error:
        raise refuse(path, f"it cannot be read ({error.strerror})", "Check its rights.") from None
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise refuse(path, f"this is {kind}, not plain text", "Save it as UTF-8 text or CSV.")
    return data


def _decode(data: bytes, path: Path) -> str:
    encoding = _evident_encoding(data)
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    if encoding:
        raise refuse(path, "the text is damaged or cut short here", _SAVE_AS_UTF8, line)
    text = data.decode("cp1252", errors="replace")
    if "\ufffd" in text or _NOT_WESTERN.search(text):
        cause = "the encoding is none of UTF-8, UTF-16 and Windows-1252"
        raise refuse(path, cause, _SAVE_AS_UTF8, line)
    if re.search(rb"[\xc2-\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]", data):
        raise refuse(path, "the file mixes UTF-8 with another encoding", _SAVE_AS_UTF8, line)
    return text


def _evident_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 with no mark: digits and punctuation leave a zero in every other byte.
    even, odd = data[0:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > 4 * min(even, odd) + min(len(data), 2000) // 20:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None
