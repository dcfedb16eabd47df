"""Praat's TextGrid, long or short: an interval tier per speaker."""

import re
from itertools import count
from pathlib import Path

from pipeline.base.errors import Fault, refuse, warn
from pipeline.base.text.faults import quoted
from pipeline.base.text.text import read_bytes, tidy
from pipeline.talk.transcripts.formats.source import source_text
from pipeline.talk.transcripts.formats.tiers import (
    Annotation,
    Tier,
    read_tiers,
    with_parents,
)
from pipeline.talk.transcripts.types import Line

_STRING = re.compile(r'"[^"]*+(?:""[^"]*+)*+"')
_SAVE_AGAIN = "In Praat, choose Save as text file."


def read(path: Path) -> list[Line]:
    from praatio.utilities.errors import PraatioException
    from praatio.utilities.textgrid_io import parseTextgridStr

    if read_bytes(path).startswith(b"ooBinaryFile"):
        raise refuse(path, "this TextGrid is binary", _SAVE_AGAIN)
    source = source_text(path)
    if not re.match(r'\s*File type = "ooTextFile', source):
        raise refuse(path, "this is not a TextGrid", _SAVE_AGAIN)
    places = _string_lines(source)
    ids = count(1)
    tiers = []
    try:
        parsed = parseTextgridStr(f"{source.strip()}\n", includeEmptyIntervals=True)["tiers"]
        # praatio stops without a word at an interval that it cannot read. The file has two
        # strings in its header, two in each tier's, and one in each interval.
        if len(places) != 2 + sum(2 + len(tier["entries"]) for tier in parsed):
            raise ValueError
        numbers = iter(places[2:])
        for tier in parsed:
            _, top = next(numbers), next(numbers)
            entries: list[tuple] = [(next(numbers), *entry) for entry in tier["entries"]]
            if tier["class"] != "IntervalTier":
                cause = f"the tier {quoted(tier['name'])} holds points, and is not read"
                warn(Fault(path, cause, "Put speech on interval tiers.", top))
                continue
            if entries and float(entries[-1][2]) < tier["xmax"] - 0.001:
                cause = f"the tier {quoted(tier['name'])} stops before its end"
                warn(Fault(path, cause, "Check that the file was not cut short.", entries[-1][0]))
            annotations = [
                Annotation(str(next(ids)), line, value, _milliseconds(start), _milliseconds(end))
                for line, start, end, label in entries
                if (value := tidy(label))
            ]
            tiers.append(Tier(tidy(tier["name"]), top, annotations))
    except (PraatioException, ValueError, IndexError, OverflowError):
        raise refuse(path, "this TextGrid is damaged or cut short", _SAVE_AGAIN) from None
    return read_tiers(path, with_parents(tiers))


def _milliseconds(seconds: str) -> int:
    return round(float(seconds) * 1000)


def _string_lines(source: str) -> list[int]:
    """The line on which each quoted string starts."""
    lines, line, reached = [], 1, 0
    for match in _STRING.finditer(source):
        line += source.count("\n", reached, match.start())
        reached = match.start()
        lines.append(line)
    return lines
