"""All the referents of a line in one cell or annotation: `he=Cy | his=Bob`."""

import re
from collections.abc import Mapping

from pipeline.base.text.faults import BadValue, quoted
from pipeline.talk.transcripts.labels import pronoun_spans
from pipeline.talk.transcripts.types import Span

_WORD = r"(?:he|she|him|her|his)"
_SEPARATOR = re.compile(rf"[|;]|,(?= ?{_WORD} ?[=:\[])|(?<=\]) (?={_WORD}\[)", re.IGNORECASE)
_ITEM = re.compile(rf"({_WORD}) ?(?:[=:]|->|→|(?=\[)) ?(.*)", re.IGNORECASE)
_FIX = "List every pronoun in order, with no name where there is no label: `he=Cy | he= | her=Di`."


def format_referents(text: str, names: Mapping[Span, str | None]) -> str:
    spans = pronoun_spans(text)
    return " | ".join(f"{text[slice(*span)]}={names.get(span) or ''}" for span in spans)


def parse_referents(text: str, cell: str) -> dict[Span, str]:
    """Also takes bare names, one per pronoun, and a part of the list where that leaves no doubt."""
    if not cell:
        return {}
    spans = pronoun_spans(text)
    items = [_item(part.strip()) for part in _SEPARATOR.split(cell)]
    words = [text[slice(*span)].lower() for span in spans]
    if len(items) == len(spans) and all(
        word in (None, actual) for (word, _), actual in zip(items, words, strict=True)
    ):
        return {span: name for span, (_, name) in zip(spans, items, strict=True)}
    names: dict[Span, str] = {}
    for word in {word for word, name in items if word or name}:
        given = [name for each, name in items if each == word]
        places = [span for span, actual in zip(spans, words, strict=True) if actual == word]
        if len(given) != len(places):
            pronouns = ", ".join(words) or "none"
            raise BadValue(f"{quoted(cell)} does not fit the line's pronouns ({pronouns})", _FIX)
        names.update(zip(places, given, strict=True))
    return names


def _item(text: str) -> tuple[str | None, str]:
    match = _ITEM.fullmatch(text)
    return (match[1].lower(), match[2].strip(" []")) if match else (None, text)
