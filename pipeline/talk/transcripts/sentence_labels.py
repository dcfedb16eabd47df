"""Addressees given sentence by sentence, in a line that is written whole."""

import re
from bisect import bisect
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from pipeline.base.text.faults import BadValue, quoted
from pipeline.corpus.roster import name_key
from pipeline.talk.transcripts.labels import with_addressee
from pipeline.talk.transcripts.types import Line, Span

_NUMBERED_ITEM = re.compile(r"(?:^|[|;,] ?)(\d{1,5}) ?= ?")


def sentence_reference(text: str, span: Span) -> str:
    """The sentence's words. Where the line repeats them, `Yes. (2)` is the second time."""
    words = text[slice(*span)]
    starts = _starts(text, words)
    return words if len(starts) == 1 else f"{words} ({bisect(starts, span[0])})"


def referenced_sentence(text: str, reference: str) -> Span:
    if len(starts := _starts(text, reference)) == 1:
        return starts[0], starts[0] + len(reference)
    if match := re.fullmatch(r"(.+) \(([1-9]\d{0,4})\)", reference):
        for start in _starts(text, match[1])[int(match[2]) - 1 :]:
            return start, start + len(match[1])
    fix = "Make the same change in the sentence as in the text."
    raise BadValue(f"the sentence {quoted(reference)} is not one part of the text", fix)


def format_numbered(values: list[str]) -> str:
    """One value per sentence, in one annotation: `1=Bob | 2=Dee`."""
    return " | ".join(f"{number}={value}" for number, value in enumerate(values, 1))


def parse_numbered(annotation: str) -> dict[int, str]:
    """Empty unless the annotation starts with a number and `=`."""
    before, *parts = _NUMBERED_ITEM.split(annotation)
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return {} if before else {int(number): value.strip() for number, value in pairs}


def split_by_addressee(line: Line, labels: Mapping[Span, str]) -> list[Line]:
    """A line for each labelled sentence and each stretch between, unless one label fits them all.

    Each part keeps the times of the whole, since nothing says when a sentence began.
    """
    parts: list[tuple[Span, str | None]] = []
    reached = 0
    for (start, end), name in sorted(labels.items()):
        if start < reached:
            cause = f"the sentence {quoted(line.text[start:end])} overlaps another labelled one"
            raise BadValue(cause, "Give each label its own part of the text.")
        parts += [((reached, start), line.addressee), ((start, end), name)]
        reached = end
    parts.append(((reached, len(line.text)), line.addressee))
    parts = [(span, name) for span, name in parts if line.text[slice(*span)].strip()]
    if len({name_key(name or "") for _, name in parts}) <= 1:
        return [with_addressee(line, parts[0][1]) if parts else line]
    unlabelled = replace(line, addressee=None)
    return [with_addressee(unlabelled.part(*span), name) for span, name in parts]


@lru_cache(maxsize=256)
def _starts(text: str, words: str) -> list[int]:
    """Kept, since a long line may repeat one sentence many times."""
    starts = [text.find(words)]
    while starts[-1] >= 0:
        starts.append(text.find(words, starts[-1] + 1))
    return starts[:-1]
