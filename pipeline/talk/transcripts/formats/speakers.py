"""Telling `Ann Lee: words` from `Here is the plan: words`, where no mark says which is a name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from pipeline.base.errors import Fault, warn
from pipeline.base.text.numbers import CLOCK
from pipeline.corpus.roster import name_key
from pipeline.talk.transcripts.types import Line

_PREFIX = re.compile(
    r"(?:- ?|>> ?)?(?:\[([^\[\]]{1,500})\]|([^:：]{1,100}?)) ?(?::(?: |$|(?=[^\W\d]))|：)(.*)"
)
# Markdown around a name: `**Ann:**`, `**Ann**:`, `__Ann__:`, `*Ann:*`.
_BOLD_NAME = re.compile(r"^(- ?)?(\*\*?|__)([^*:]{1,100}?)(?::\2|\2:)")
_PARTICLES = {
    *("al", "bin", "da", "de", "del", "den", "der", "di", "du", "el", "la", "le", "van", "von")
}
# noScribe puts what someone says during another's turn inside that turn.
_INTERJECTION = re.compile(
    rf"(?<![:/])// ?([^\W\d][^:/]{{0,40}}): (?:\[{CLOCK}\] )?(.*?)"
    r"(?:(?<!:)//(?!\w[^:/ ]{0,40}: )|$|(?=//))"
)
# `(pause 0.40)`, `[silence]`, `(3 seconds pause)`, and conversation analysis's `(.)` and `(0.4)`.
PAUSE = re.compile(
    r"[(\[{<]+ ?(?:(?:[\d.,:]+ ?\w{0,7} |long |short )?(?:pause|silence|sil)\b(?:[\d.,: ]+\w{0,7})?"
    r"|\.{1,3}|\d*\.\d+ ?s?) ?[)\]}>]+",
    re.IGNORECASE,
)
# A caption that opens so is by someone new, or by nobody.
_NOT_THE_SAME_SPEAKER = re.compile(r">>|[-–] ?\w|[\[(♪][^\[\]()]*[\])♪]$")


def split_prefix(row: str) -> tuple[str, str] | None:
    """What stands before the colon of `Ann: words` or `[SPEAKER_00]: words`, and what follows."""
    match = _PREFIX.fullmatch(_BOLD_NAME.sub(r"\1\3:", row))
    return (match[1] or match[2], match[3]) if match else None


def looks_like_name(text: str) -> bool:
    words = re.sub(r" ?\([^()]*\)", "", text).split()
    small = [word for word in words if word.islower() and word not in _PARTICLES]
    is_sentence = bool(small) and (
        len(words) > 2 or words[0] in ("I", "It", "We", "You", "He", "She")
    )
    return 0 < len(words) <= 6 and not is_sentence and not re.search(r"[?!]", text)


def is_name_alone(row: str) -> bool:
    """Stricter than `looks_like_name`, for a name with no colon or time beside it."""
    ends_a_sentence = re.search(r"(?<!\b[A-Z])(?<!\b[JS]r)[.,;…。]$", row)
    return looks_like_name(row) and not ends_a_sentence and not split_prefix(row)


def speakers_among(rows: Iterable[str]) -> set[str]:
    """The keys of the prefixes that are speakers: those that look like names, or that recur.

    Where most rows have none and no prefix recurs, the colons are only punctuation, unless
    several prefixes are capitalised as names are.
    """
    rows = list(rows)
    found = [(parts[0], row) for row in rows if (parts := split_prefix(row))]
    counts = Counter(name_key(name) for name, _ in found)
    capitalised = [name for name, _ in found if name.istitle() or name.isupper()]
    has_names = len(counts) < len(found) or 2 * len(found) >= len(rows) or len(capitalised) > 2
    return {
        name_key(name)
        for name, row in found
        if row.startswith(f"[{name}]")
        or (has_names and (looks_like_name(name) or counts[name_key(name)] > 1))
    }


def split_interjections(speaker: str, text: str) -> Iterator[tuple[str, str]]:
    """Who says each part of `Who moved it //Bob: Not me. // while I was out?`"""
    # noScribe also marks a whole turn that overlaps another: `//Bob: Not me.//`
    speaker, reached = speaker.removeprefix("//").lstrip(), 0
    for match in _INTERJECTION.finditer(text) if "//" in text else ():
        if looks_like_name(match[1]):
            if before := text[reached : match.start()].strip():
                yield speaker, before
            yield match[1], match[2]
            reached = match.end()
    if not reached or text[reached:].strip():
        yield speaker, re.sub(r"(?<=[\w.,?!…]) ?//$", "", text[reached:])


def carry_speakers(path: Path, lines: Sequence[Line]) -> list[Line]:
    """Where a speaker is named only when they change, give each line the name above it.

    Such a file has more lines without a name than lines that repeat the name above.
    """
    repeats = sum(bool(a.speaker) and a.speaker == b.speaker for a, b in pairwise(lines))
    named = sum(bool(line.speaker) for line in lines)
    if named < 2 or len(lines) - named <= repeats:
        return list(lines)
    carried = list(lines[:1])
    for line in lines[1:]:
        is_same = not line.speaker and not _NOT_THE_SAME_SPEAKER.match(line.text)
        carried.append(replace(line, speaker=carried[-1].speaker) if is_same else line)
    if changed := [new for old, new in zip(lines, carried, strict=True) if old != new]:
        cause = f"{len(changed)} line(s) with no name were given to the speaker above, first here"
        warn(Fault(path, cause, "Name the speaker of any that is another's.", changed[0].number))
    return carried


def speakers_from_words(lines: Sequence[Line]) -> list[Line]:
    """For a file with no place for speakers, in which they were typed before the words."""
    speakers = speakers_among(line.text for line in lines)
    named = []
    for line in lines:
        name, words = split_prefix(line.text) or ("", line.text)
        if name_key(name) in speakers:
            line = replace(line.part(len(line.text) - len(words), len(line.text)), speaker=name)
        named.append(line)
    return named
