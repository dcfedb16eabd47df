"""Labels as typed: `[To Bob]` and `he[Cy]` in a line, and `he=Cy | his=Bob` in a cell."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache

from pipeline.base.text.faults import BadValue, quoted
from pipeline.base.text.limits import MAX_LABELS_IN_A_LINE, MAX_LINE_CHARACTERS
from pipeline.base.text.text import tidy
from pipeline.corpus.roster import check_name_length, name_key
from pipeline.talk.transcripts.types import NO_TIME, Line, Referent, Span

SPECIAL_WORDS = ("everyone", "unknown", "nobody", "absent")  # labels that name no one player
_WORD = "(?:he|she|him|her|his)"
_PRONOUN = rf"\b(?P<pronoun>(?a:{_WORD}))\b"
_PRONOUNS = re.compile(_PRONOUN, re.IGNORECASE)
_REFERENT = re.compile(
    rf"{_PRONOUN}(?:['’](?:s|d|ll))?"
    r"(?P<label> ?\( ?\[(?P<paper>[^\[\]]{1,120})\] ?\)|(?P<gap> ?)\[(?P<name>[^\[\]]{0,120})\]"
    r"| ?[({<](?P<loose>[^(){}<>\[\]]{1,120})[)}>])",
    re.IGNORECASE,
)
_ADDRESSEE = re.compile(
    r" ?(?:\[ ?(?P<to>to)(?:: ?| )(?P<name>[^\[\]]{0,120})\]"
    r"|\( ?(?P<paper_to>to)(?:: ?| )(?P<paper>(?:[^()]|\([^()]{0,40}\)){1,120})\))",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(rf"[|;]|,(?= ?{_WORD} ?[=:\[])|(?<=\]) (?={_WORD}\[)", re.IGNORECASE)
_ITEM = re.compile(rf"({_WORD}) ?(?:[=:]|->|→|(?=\[)) ?(.*)", re.IGNORECASE)
_FIX = "List every pronoun in order, with no name where there is no label: `he=Cy | he= | her=Di`."
# `[To the group]` and `[To himself]` are stage directions, unless the roster has such a name.
_DIRECTION = re.compile(r"\w \w|sel(?:f|ves)$|^(?:audience|camera|crowd|others)$")
# What transcribers put in brackets.
_NOTE = re.compile(
    r"\d:\d\d|^(?:sic|mask|\.{3}|…|pause|laughs?|laughter|laughing|coughs?|sighs?|cross-?talk"
    r"|inaudible|unintelligible|music|applause|silence|noise|blank_audio)$",
    re.IGNORECASE,
)


@lru_cache(maxsize=8)  # A long line has a question for each pronoun.
def pronoun_spans(text: str) -> list[Span]:
    """Where he, she, him, her and his stand, in order."""
    return [match.span() for match in _PRONOUNS.finditer(text)]


def is_note(bracketed: str) -> bool:
    """Whether this is what a transcriber noted, such as a sound, and so nobody's name."""
    return bool(_NOTE.search(bracketed))


def make_line(number: int, start: float | None, end: float | None, speaker: str, text: str) -> Line:
    """Where every format's reader ends: checks the parts, and takes the labels out of `text`."""
    if len(text) > MAX_LINE_CHARACTERS:
        cause = f"this utterance has {len(text):,} characters; the limit is {MAX_LINE_CHARACTERS:,}"
        raise BadValue(cause, "Cut it into several, each with its time.")
    if start is not None and start < 0:
        raise BadValue("the time is negative", "Give the time from the start of the recording.")
    check_name_length(speaker := tidy(speaker))
    end = None if end is None else round(end, 3)
    start = NO_TIME if start is None or math.isnan(start) else round(start, 3)
    return take_labels(Line(number, start, end, speaker, tidy(text)))


def take_labels(line: Line, is_name: Callable[[str], bool] = lambda _: False) -> Line:
    """Move labels from the text to their fields.

    `(to bob)` and `he (Cy)` look like `(to be fair)` and `he (laughs)`. They are labels only where
    `is_name` says so, which takes a roster.
    """
    if not re.search(r"[\[({<]", line.text):
        return line
    for match in reversed(list(_ADDRESSEE.finditer(line.text))):
        line = _take_addressee(line, match, is_name)
    for match in reversed(list(_REFERENT.finditer(line.text))):
        name = (match["paper"] or match["loose"] or match["name"]).strip()
        if is_name(name) or not (match["gap"] or match["loose"] or _NOTE.search(name)):
            line = _cut(line, *match.span("label"))
            line = with_referent(line, match.span("pronoun"), name)
    return line


def with_addressee(line: Line, name: str | None) -> Line:
    if not name:
        return line
    if line.addressee and name_key(line.addressee) != name_key(name):
        cause = f"this line is labelled both to {quoted(name)} and to {quoted(line.addressee)}"
        raise BadValue(cause, "Keep one label, write Everyone, or cut the line in two.")
    return replace(line, addressee=_spelled(name))


def with_referent(line: Line, span: tuple[int, int], name: str | None) -> Line:
    if not name:
        return line
    if len(line.referents) >= MAX_LABELS_IN_A_LINE:
        cause = f"this utterance is over the limit of {MAX_LABELS_IN_A_LINE} labels"
        raise BadValue(cause, "Cut it into several, each with its time.")
    others = [referent for referent in line.referents if referent.start != span[0]]
    for referent in line.referents:
        if referent.start == span[0] and name_key(referent.name) != name_key(name):
            cause = f"one pronoun is labelled both {quoted(name)} and {quoted(referent.name)}"
            raise BadValue(cause, "Keep one label.")
    referents = sorted([*others, Referent(*span, _spelled(name))], key=lambda each: each.start)
    return replace(line, referents=tuple(referents))


def bare_label(cell: str) -> str:
    """The name in a cell or annotation, which people also write as `To Bob` or `[To Bob]`."""
    if match := _ADDRESSEE.fullmatch(cell):
        return (match["paper"] or match["name"]).strip(" []")
    return re.sub(r"^to(?:: ?| )", "", cell, flags=re.IGNORECASE).strip(" []")


def labelled_text(line: Line, addressee: bool = True) -> str:
    """The text with its labels typed back in."""
    text = line.text
    for referent in reversed(line.referents):
        text = f"{text[: referent.end]}[{_inline(referent.name)}]{text[referent.end :]}"
    if addressee and line.addressee:
        text = f"{text} [To {_inline(line.addressee)}]".lstrip()
    return text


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
            found = ", ".join(words) or "none"
            raise BadValue(f"{quoted(cell)} does not fit the line's pronouns ({found})", _FIX)
        names.update(zip(places, given, strict=True))
    return names


def _item(text: str) -> tuple[str | None, str]:
    match = _ITEM.fullmatch(text)
    return (match[1].lower(), match[2].strip(" []")) if match else (None, text)


def _take_addressee(line: Line, match: re.Match[str], is_name: Callable[[str], bool]) -> Line:
    name = (match["paper"] or match["name"]).strip(" []")
    if _NOTE.search(name):
        return line
    at_an_end = match.start() == 0 or not re.search(r"\w", line.text[match.end() :])
    capital_to, capital_name = (match["to"] or match["paper_to"]) != "to", not name[:1].islower()
    is_direction = not capital_name and (not at_an_end or bool(_DIRECTION.search(name)))
    if is_direction and not is_name(name):
        return line
    if match["to"]:
        is_label = capital_to or capital_name or is_name(name)
    elif at_an_end:
        is_label = (capital_to and capital_name) or is_name(name)
    else:  # "I gave it (to Bob) at night" is speech
        is_label = capital_to and is_name(name)
    if is_label and not at_an_end:
        cause = f"the label {quoted(match[0].strip())} is in the middle of an utterance"
        raise BadValue(cause, "Move it to the end, or start a new utterance after it.")
    return with_addressee(_cut(line, *match.span()), name) if is_label else line


def _cut(line: Line, start: int, end: int) -> Line:
    """Remove `text[start:end]`, and keep the labels on their pronouns."""
    before, after = line.text[:start], line.text[end:]
    if not before:
        after = after.lstrip(" :")
    elif after[:1].isalnum():
        before += " "
    shift = len(before + after) - len(line.text)
    referents = tuple(
        Referent(each.start + shift, each.end + shift, each.name) if each.start >= end else each
        for each in line.referents
    )
    return replace(line, text=before + after, referents=referents)


def _spelled(name: str) -> str:
    check_name_length(name)
    return name.capitalize() if name.lower() in SPECIAL_WORDS else name


def _inline(name: str) -> str:
    # A bracket would end the label. Names are looked up with either kind of bracket, or none.
    return name.replace("[", "(").replace("]", ")")
