"""WebVTT, SRT and SBV, as meeting programs, YouTube and WhisperX write them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any, warn
from pipeline.base.text.faults import at_line, quoted
from pipeline.base.text.text import read_lines
from pipeline.corpus.roster import name_key
from pipeline.talk.transcripts.formats.cues import (
    OWN_NOTE,
    VOICE,
    Cue,
    cue_times,
    find_cues,
    has_whole_milliseconds,
    names_a_speaker,
    plain,
    unmarked,
    without_repeats,
)
from pipeline.talk.transcripts.formats.speakers import (
    carry_speakers,
    is_name_alone,
    looks_like_name,
    speakers_among,
    split_interjections,
    split_prefix,
)
from pipeline.talk.transcripts.labels import is_note, make_line
from pipeline.talk.transcripts.types import Line

_PREDICTION = re.compile(r"<c\.predicted>[^<]*(?:</c>)?")
_BRACKETED_NAME = re.compile(
    r"(?:- ?|>> ?)?(?:\(((?:[^()]|\([^()]*\)){1,100})\)|\[([^\[\]]{1,100})\]) ?(.*)"
)
# WhisperX and whom name the speaker of every cue so, and leave it out where nobody is known.
_NAMES_EVERY_CUE = re.compile(r"\[[^\[\]]+\]:|<v>")


def read(path: Path, source: list[str] | None = None) -> list[Line]:
    faults: list[Fault] = []
    source = read_lines(path) if source is None else source
    cues = find_cues(path, source, faults)
    _remove_predictions(path, cues)
    is_own = any(row.strip() == OWN_NOTE for row in source[:10])
    cues = _in_order_of_number(cues) if is_own else _with_voices(without_repeats(cues))
    whole_milliseconds = has_whole_milliseconds(path, cues)
    speakers = speakers_among(unmarked(row) for cue in cues for row in cue.rows[:1])
    lines = []
    for cue in cues:
        with at_line(faults, path, cue.number):
            start, end = cue_times(cue.timing, whole_milliseconds)
            has_voice = any(map(VOICE.search, cue.rows))
            for part in _by_voice(cue.rows) if has_voice else _by_prefix(cue.rows, speakers):
                for name, text in split_interjections(*part):
                    lines.append(make_line(cue.number, start, end, name, text))
    raise_if_any(sorted(faults, key=lambda fault: fault.line or 0))
    _warn_of_names_among_words(path, cues, lines)
    if is_own or any(_NAMES_EVERY_CUE.match(row) for cue in cues for row in cue.rows[:1]):
        return lines
    return carry_speakers(path, lines)


def _remove_predictions(path: Path, cues: list[Cue]) -> None:
    if predicted := [cue for cue in cues if _PREDICTION.search(" ".join(cue.rows))]:
        cause = "its predictions are not read as labels, even where they were edited"
        fix = "Type labels into the words, as [To Bob] and he[Cy], or correct a CSV or ELAN file."
        warn(Fault(path, cause, fix, predicted[0].number))
        for cue in predicted:
            cue.rows = [_PREDICTION.sub("", " ".join(cue.rows))]


def _warn_of_names_among_words(path: Path, cues: list[Cue], lines: list[Line]) -> None:
    """A speaker's name alone inside a cue is what remains of a cue whose times were lost."""
    speakers = {line.speaker for line in lines}
    for cue in cues:
        if names := speakers.intersection(map(_name_in_identifier, cue.rows[1:-1])):
            cause = f"{quoted(min(names))} stands alone in this cue, and was read as spoken"
            warn(Fault(path, cause, "If it opens another cue, give that its times.", cue.number))
            return


def _name_in_identifier(identifier: str) -> str:
    return re.sub(r'^\d+ "(.+)"(?: \(\d+\))?$', r"\1", identifier)


def _in_order_of_number(cues: list[Cue]) -> list[Cue]:
    """A cue that a person added has no number, and stays below the cue above it."""
    places, place = {}, 0
    for cue in cues:
        place = int(cue.identifier[:9]) if cue.identifier.isdecimal() else place
        places[cue.number] = place
    return sorted(cues, key=lambda cue: places[cue.number])


def _with_voices(cues: list[Cue]) -> list[Cue]:
    """Where most cues have neither a voice nor `Ann:`, look for the names elsewhere."""
    if 2 * sum(any(map(names_a_speaker, cue.rows[:1])) for cue in cues) >= len(cues):
        return cues
    for find in (_names_in_brackets, _names_on_first_rows, _names_in_identifiers):
        if found := find(cues):
            return found
    return cues


def _voice(name: str) -> str:
    return f"<v {name.replace('<', '&lt;').replace('>', '&gt;')}>"


def _names_in_brackets(cues: list[Cue]) -> list[Cue] | None:
    """Google Meet has `(Ann)` above the words, and `-` between speakers. Others have `[Ann]`."""

    def name_of(row: str, is_last: bool) -> tuple[str, str] | None:
        match = _BRACKETED_NAME.fullmatch(unmarked(row))
        if not match or (is_last and not match[3]) or is_note(name := match[1] or match[2]):
            return None
        return name, match[3]

    found = [[name_of(row, n == len(c.rows)) for n, row in enumerate(c.rows, 1)] for c in cues]
    counts = Counter(parts[0] for rows in found for parts in rows if parts)
    names = {
        n for n, count in counts.items() if (count > 1 or not n.islower()) and looks_like_name(n)
    }
    named = sum(counts[name] for name in names)
    colons = sum(any(map(names_a_speaker, cue.rows[:1])) for cue in cues)
    if named < 2 or named <= colons or (len(names) < 2 and 2 * named < len(cues)):
        return None
    return [
        replace(
            cue,
            rows=[
                f"{_voice(parts[0])}{parts[1]}" if parts and parts[0] in names else row
                for row, parts in zip(cue.rows, rows, strict=True)
                if row not in ("-", "()")
            ],
        )
        for cue, rows in zip(cues, found, strict=True)
    ]


def _names_on_first_rows(cues: list[Cue]) -> list[Cue] | None:
    """Teams has the name alone on a cue's first row, or no name for a voice it does not know."""
    firsts = [cue.rows[0] if len(cue.rows) > 1 else "" for cue in cues]
    counts = Counter(filter(None, firsts))
    names = {
        name
        for name, count in counts.items()
        if looks_like_name(name)
        and not names_a_speaker(name)
        and (count > 1 or is_name_alone(name))
    }
    named = sum(counts[name] for name in names)
    are_all = named == len(cues) and all(name.istitle() for name in names)
    if not (are_all or (named > len(names) and 3 * named >= 2 * len(cues))):
        return None
    return (
        [
            replace(cue, rows=[_voice(first), *cue.rows[1:]])
            if first in names or (cue.rows and cue.rows[0] in names)
            else replace(cue, rows=["<v>", *cue.rows])
            for cue, first in zip(cues, firsts, strict=True)
        ]
        if names
        else None
    )


def _names_in_identifiers(cues: list[Cue]) -> list[Cue] | None:
    """Webex has `1 "Ann Lee" (4021)` above the times, and others the name alone."""
    names = [_name_in_identifier(cue.identifier) for cue in cues]
    counts = Counter(names)
    names = [
        name if re.search(r"[^\W\d]", name) and looks_like_name(name) else "" for name in names
    ]
    likely = sum(bool(name) and (counts[name] > 1 or not re.search(r"\d", name)) for name in names)
    if 2 * likely < len(cues) or (max(counts.values()) < 2 and not all(map(str.istitle, names))):
        return None
    return [
        replace(cue, rows=[_voice(name), *cue.rows]) if name else cue
        for cue, name in zip(cues, names, strict=True)
    ]


def _by_voice(rows: list[str]) -> Iterator[tuple[str, str]]:
    before, *parts = VOICE.split(" ".join(rows))
    if plain(before).strip("- "):
        yield "", plain(before)
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        yield plain(name or ""), plain(text)


def _by_prefix(rows: list[str], speakers: set[str]) -> list[tuple[str, str]]:
    parts: list[tuple[str, list[str]]] = []
    for row in map(unmarked, rows or [""]):
        name, words = split_prefix(row) or ("", row)
        # Inside a cue, "Listen: ..." is more likely a wrapped line than someone who speaks once.
        if name_key(name) in speakers or (row.startswith(("-", ">>")) and looks_like_name(name)):
            parts.append((name, [words]))
        elif parts:
            parts[-1][1].append(row)
        else:
            parts.append(("", [row]))
    return [(plain(name), plain(" ".join(words))) for name, words in parts]
