"""Numbers and times, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Iterable

from pipeline.base.text.faults import BadValue, quoted
from pipeline.base.text.limits import MAX_SECONDS

CLOCK = r"\d{1,4}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,9})?"
# Video editors' hh:mm:ss:frames. A file does not say its frame rate, so the frames are dropped.
TIMECODE = r"\d\d[:;]\d\d[:;]\d\d[:;]\d\d(?!\d)"
# A start and an end in one cell, as NVivo writes them: `0:02.0 - 0:05.5`.
TIME_SPAN = re.compile(rf"[(\[]?({CLOCK}) ?(?:--?>|[-–—]) ?({CLOCK})[)\]]?")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,3})?")
# `1,500` may have a thousands separator or three decimals.
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?\d{1,3}(?:(,)\d{3}\.\d+|(\.)\d{3},\d+|([ '’])\d{3}(?:[.,]\d+)?)")


def decimal_mark(cells: Iterable[str], default: str | None) -> str | None:
    """The mark that these cells show beyond doubt, or `default` if they show none."""
    marks = {
        mark
        for cell in map(_plain, cells)
        if _NUMBER.fullmatch(cell) and not _TWO_READINGS.fullmatch(cell)
        for mark in ".,"
        if mark in cell
    }
    if not marks:
        return default
    return marks.pop() if len(marks) == 1 else None


def parse_number(text: str, what: str, mark: str | None = None) -> float:
    """`mark` is the file's decimal mark, where it is known."""
    plain = _plain(text)
    if len(plain) > 40 or not _NUMBER.fullmatch(plain):
        raise BadValue(f"{what} is {quoted(text)}, not a number", "Write it like 1234.5.")
    if _TWO_READINGS.fullmatch(plain) and (mark or ".") not in plain:
        whole, fraction = re.split("[.,]", plain)
        raise BadValue(
            f"{what} is {text}, which is ambiguous: the mark may be for thousands or decimals",
            f"Write {whole}{fraction} or {whole}.{fraction}0.",
        )
    number = float(plain.replace(",", "."))
    if not math.isfinite(number):
        raise BadValue(f"{what} is {text}, which is too large", "Correct it.")
    return number


def parse_time(text: str, what: str = "the time", mark: str | None = None) -> float:
    """Seconds from `83.5`, `83.5 s`, `1:23.5`, `0:01:23,500` or a timecode. A minus sign stays."""
    plain = _plain(text.removesuffix("s").strip())
    if _NUMBER.fullmatch(plain[:40]):
        return checked_seconds(parse_number(plain, what, mark), what)
    if re.fullmatch(TIMECODE, plain):
        plain = plain[:8].replace(";", ":")
    if not re.fullmatch(f"[+-]?{CLOCK}", plain):
        fix = "Write seconds, mm:ss or h:mm:ss from the start of the recording."
        raise BadValue(
            f"{what} is {quoted(text)}, not a time" if text else f"{what} is missing", fix
        )
    parts = [float(part) for part in plain.lstrip("+-").replace(",", ".").split(":")]
    if any(part >= 60 for part in parts[1:]):
        raise BadValue(f"{what} is {text}, with minutes or seconds past 59", "Correct it.")
    seconds = sum(part * 60**place for place, part in enumerate(reversed(parts)))
    return checked_seconds(-seconds if plain.startswith("-") else seconds, what)


def checked_seconds(seconds: float, what: str) -> float:
    if not abs(seconds) <= MAX_SECONDS:
        cause = f"{what} is not within {MAX_SECONDS // 3600:,} hours of the start"
        raise BadValue(cause, "Give seconds from the start of the recording.")
    return round(float(seconds), 6) + 0.0  # adding zero turns -0.0 into 0.0


def format_clock(seconds: float) -> str:
    """`hh:mm:ss.mmm`"""
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{milliseconds:03}"


def _plain(text: str) -> str:
    """Without a thousands mark that cannot be anything else, as in 1,200.5 or 1 200."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    match = _GROUPED.fullmatch(text)
    return text.replace(match[1] or match[2] or match[3], "") if match else text
