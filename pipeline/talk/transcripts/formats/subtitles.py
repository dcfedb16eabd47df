"""WebVTT, SRT and SBV, as meeting programs, YouTube and WhisperX write them."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any, warn
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.numbers import CLOCK, parse_time
from pipeline.base.text.text import tidy
from pipeline.corpus.roster import name_key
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

# Opens a WebVTT file that whom wrote. In it, a cue with no voice has no speaker.
OWN_NOTE = "NOTE Written by whom. The numbers of the cues give the order of the transcript."
# The second form is SBV's, from YouTube and Google Meet.
_TIMING = re.compile(rf"({CLOCK})(?: ?--> ?|(?<=\.\d{{3}}),)({CLOCK})(?: .*)?")
BROKEN_TIMING = re.compile(
    r"-?\d[\w:.,;]* ?[-–—]+>|\S* ?--> ?\d+:\d|(?:\d[\d:]{3,9}[.,]\d{3}\W*){2}$"
)
_NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?: |$)")
VOICE = re.compile(r"<v(?:\.[^\s<>]*)?(?: ([^<>]*))?>")
# Only the tags of these formats go. Any other, such as a typed <mask>, is text.
MARKUP = re.compile(
    rf"</?(?:[biuvc]|ruby|rt)(?:\.[^\s<>]*)?>|</?(?:font|lang)(?: [^<>]*)?>|<{CLOCK}>"
    r"|\{\\an?\d+\}",
    re.IGNORECASE,
)
ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]{2,8});")
# Captions roll if more than this share of the cues repeat the one before.
_ROLLING_SHARE = 0.4
_PREDICTION = re.compile(r"<c\.predicted>[^<]*(?:</c>)?")
_BRACKETED_NAME = re.compile(
    r"(?:- ?|>> ?)?(?:\(((?:[^()]|\([^()]*\)){1,100})\)|\[([^\[\]]{1,100})\]) ?(.*)"
)
# WhisperX and whom name the speaker of every cue so, and leave it out where nobody is known.
_NAMES_EVERY_CUE = re.compile(r"\[[^\[\]]+\]:|<v>")


@dataclass
class Cue:
    number: int
    timing: str
    identifier: str = ""
    rows: list[str] = field(default_factory=list)


def looks_like_subtitles(rows: Sequence[str]) -> bool:
    """For subtitles that were saved as text, and Teams's older exports."""
    is_timing = [
        (m := _TIMING.fullmatch(row)) is not None and m.end(2) == len(row) for row in rows[:50]
    ]
    return (
        any(row.startswith("WEBVTT") for row in rows[:3])
        or any(is_timing[:3])
        or sum(is_timing) > 2
    )


def read(path: Path, source: list[str]) -> list[Line]:
    faults: list[Fault] = []
    cues = _find_cues(path, source, faults)
    _remove_predictions(path, cues)
    is_own = any(row.strip() == OWN_NOTE for row in source[:10])
    cues = _in_order_of_number(cues) if is_own else _with_voices(_without_repeats(cues))
    whole_milliseconds = _has_whole_milliseconds(path, cues)
    speakers = speakers_among(_unmarked(row) for cue in cues for row in cue.rows[:1])
    lines = []
    for cue in cues:
        with at_line(faults, path, cue.number):
            start, end = _cue_times(cue.timing, whole_milliseconds)
            has_voice = any(map(VOICE.search, cue.rows))
            for part in _by_voice(cue.rows) if has_voice else _by_prefix(cue.rows, speakers):
                for name, text in split_interjections(*part):
                    lines.append(make_line(cue.number, start, end, name, text))
    raise_if_any(sorted(faults, key=lambda fault: fault.line or 0))
    _warn_of_names_among_words(path, cues, lines)
    if is_own or any(_NAMES_EVERY_CUE.match(row) for cue in cues for row in cue.rows[:1]):
        return lines
    return carry_speakers(path, lines)


def _find_cues(path: Path, source: list[str], faults: list[Fault]) -> list[Cue]:
    """Cues are found by their times, so that missing or extra blank lines lose nothing."""
    rows = [tidy(row) for row in source]
    is_timing = [bool(_TIMING.fullmatch(row) or BROKEN_TIMING.match(row)) for row in rows]
    cues: list[Cue] = []
    title = []
    in_comment, identifier = False, ""
    for index, row in enumerate(rows):
        opens_block = index == 0 or not rows[index - 1]
        if not row:
            in_comment = False
        elif is_timing[index]:
            cues.append(Cue(index + 1, row, identifier))
            in_comment, identifier = False, ""
        elif in_comment or (opens_block and _NOT_A_CUE.match(row)):
            in_comment = True
        elif _is_identifier(rows, is_timing, index, cues):
            identifier = row
        elif not cues:
            title.append(index)
        elif opens_block and cues[-1].rows and (row.isdigit() or _names_a_speaker(row)):
            with at_line(faults, path, index + 1):
                in_comment = True  # the rest of this block has the same fault
                raise BadValue(
                    "this cue has no times", "Add a line `00:00:12.000 --> 00:00:14.000`."
                )
        else:
            cues[-1].rows.append(row)
    _restore_words(path, cues)
    if title:
        cause = f"{len(title)} line(s) above the first cue were taken as a title"
        warn(Fault(path, cause, "If one is speech, give it a time.", title[0] + 1))
    return cues


def _restore_words(path: Path, cues: list[Cue]) -> None:
    """Where few cues have a name above their times, such a row is the end of the cue above."""
    worded = [
        (above, cue)
        for above, cue in pairwise(cues)
        if re.search(r"^\D+$|[^\W\d] [^\W\d]+ [^\W\d]", cue.identifier)
    ]
    for above, cue in worded if 2 * len(worded) < len(cues) else ():
        if above.rows and is_name_alone(cue.identifier):
            cause = f"{quoted(cue.identifier)} was taken as the name of the cue below it"
            warn(Fault(path, cause, "If it is speech, put it below its times.", cue.number - 1))
        else:
            above.rows.append(cue.identifier)
            cue.identifier = ""


def _is_identifier(rows: list[str], is_timing: list[bool], index: int, cues: list[Cue]) -> bool:
    following = next((i for i in range(index + 1, min(index + 3, len(rows))) if rows[i]), None)
    if following is None or not is_timing[following]:
        return False
    row, opens_block = rows[index], index == 0 or not rows[index - 1]
    touches_timing = following == index + 1
    if cues and not cues[-1].rows:  # it may be the only words of the cue above
        return opens_block and touches_timing and not _names_a_speaker(row)
    if row.isdigit():
        return opens_block or touches_timing
    is_teams_id = bool(re.fullmatch(r"[\da-f-]{36}(?:/[\d-]+)?", row))
    return is_teams_id or (opens_block and touches_timing and not _names_a_speaker(row))


def _cue_times(timing: str, whole_milliseconds: bool) -> tuple[float, float]:
    if not (match := _TIMING.fullmatch(timing)):
        fix = "Write them like `00:00:12.000 --> 00:00:14.500`."
        raise BadValue(f"the times in {quoted(timing)} cannot be read", fix)
    start, end = (
        re.sub(r"(?<=[.,])\d+", lambda digits: digits[0].zfill(3 * whole_milliseconds), clock)
        for clock in match.groups()
    )
    return parse_time(start, "the start"), parse_time(end, "the end")


def _has_whole_milliseconds(path: Path, cues: Sequence[Cue]) -> bool:
    """Teams writes 2 s and 90 ms as `0:0:2.90`, beside `0:0:5.300`. It pads no number."""
    clocks = [clock for cue in cues if (m := _TIMING.fullmatch(cue.timing)) for clock in m.groups()]
    fractions = {re.split("[.,]", f"{clock}.0")[1] for clock in clocks}
    short = {digits for digits in fractions if len(digits) < 3} - {"0"}
    has_leading_zero = any(digits.startswith("0") for digits in fractions - {"0"})
    if not short or has_leading_zero:
        return False
    has_three_digits = any(len(digits) == 3 for digits in fractions)
    is_unpadded = any(re.search(r":\d(?!\d)", clock) for clock in clocks)
    if has_three_digits == is_unpadded:
        return is_unpadded
    # With only one of the two signs, the zero that no decimal needs gives it away.
    if is_likely := all(digits.endswith("0") for digits in short):
        cause = f"as in an export from Teams, .{min(short)} was read as {min(short)} ms"
        warn(Fault(path, cause, "If that is wrong, give every time three decimals."))
    return is_likely


def _without_repeats(cues: Sequence[Cue]) -> list[Cue]:
    """Live captions show each row again as it scrolls up, or as it grows word by word."""
    shown = [[_unmarked(row) for row in cue.rows] for cue in cues]
    repeats = [_repeated_rows(above, rows) for above, rows in pairwise(shown)]
    moving = sum(
        count > 0 and a != b for count, (a, b) in zip(repeats, pairwise(shown), strict=True)
    )
    if moving < 2 or moving <= _ROLLING_SHARE * len(repeats):
        return list(cues)
    kept = [replace(cues[0], rows=shown[0])]
    for cue, rows, count in zip(cues[1:], shown[1:], repeats, strict=True):
        if count and kept[-1].rows:
            kept[-1].rows[-1] = rows[count - 1]
        if rows[count:]:
            kept.append(replace(cue, rows=rows[count:]))
        elif count:
            start, end = kept[-1].timing.partition("-->")[0], cue.timing.partition("-->")[2]
            kept[-1].timing = f"{start}-->{end}" if end else kept[-1].timing
    return kept


def _names_a_speaker(row: str) -> bool:
    name, _ = split_prefix(_unmarked(row)) or ("", row)
    return bool(VOICE.match(row)) or looks_like_name(name)


def _unmarked(text: str) -> str:
    return MARKUP.sub("", text).strip()


def _plain(text: str) -> str:
    return ENTITY.sub(lambda match: html.unescape(match[0]), _unmarked(text))


def _repeated_rows(above: list[str], rows: list[str]) -> int:
    """How many of a cue's first rows are the last of the cue above. The last may have grown."""
    for count in range(min(len(above), len(rows), 4), 0, -1):
        is_same = above[-count:-1] == rows[: count - 1]
        if is_same and f"{rows[count - 1]} ".startswith(f"{above[-1]} "):
            return count
    return 0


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
    colons = sum(any(map(_names_a_speaker, cue.rows[:1])) for cue in cues)
    if 2 * colons >= len(cues):
        return cues
    found = _names_in_brackets(cues, colons) or _names_on_first_rows(cues)
    return found or _names_in_identifiers(cues) or cues


def _voice(name: str) -> str:
    return f"<v {name.replace('<', '&lt;').replace('>', '&gt;')}>"


def _names_in_brackets(cues: list[Cue], colons: int) -> list[Cue] | None:
    """Google Meet has `(Ann)` above the words, and `-` between speakers. Others have `[Ann]`."""

    def name_of(row: str, is_last: bool) -> tuple[str, str] | None:
        match = _BRACKETED_NAME.fullmatch(_unmarked(row))
        if not match or (is_last and not match[3]) or is_note(name := match[1] or match[2]):
            return None
        return name, match[3]

    found = [[name_of(row, n == len(c.rows)) for n, row in enumerate(c.rows, 1)] for c in cues]
    counts = Counter(parts[0] for rows in found for parts in rows if parts)
    names = {
        n for n, count in counts.items() if (count > 1 or not n.islower()) and looks_like_name(n)
    }
    named = sum(counts[name] for name in names)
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
    counts = Counter(cue.rows[0] for cue in cues if len(cue.rows) > 1 and cue.rows[0])
    names = {
        name
        for name, count in counts.items()
        if looks_like_name(name)
        and not _names_a_speaker(name)
        and (count > 1 or is_name_alone(name))
    }
    named = sum(counts[name] for name in names)
    are_all = named == len(cues) and all(name.istitle() for name in names)
    if not (are_all or (named > len(names) and 3 * named >= 2 * len(cues))):
        return None
    return [
        replace(cue, rows=[_voice(cue.rows[0]), *cue.rows[1:]])
        if cue.rows and cue.rows[0] in names
        else replace(cue, rows=["<v>", *cue.rows])
        for cue in cues
    ]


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
    if _plain(before).strip("- "):
        yield "", _plain(before)
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        yield _plain(name or ""), _plain(text)


def _by_prefix(rows: list[str], speakers: set[str]) -> list[tuple[str, str]]:
    parts: list[tuple[str, list[str]]] = []
    for row in map(_unmarked, rows or [""]):
        name, words = split_prefix(row) or ("", row)
        # Inside a cue, "Listen: ..." is more likely a wrapped line than someone who speaks once.
        if name_key(name) in speakers or (row.startswith(("-", ">>")) and looks_like_name(name)):
            parts.append((name, [words]))
        elif parts:
            parts[-1][1].append(row)
        else:
            parts.append(("", [row]))
    return [(_plain(name), _plain(" ".join(words))) for name, words in parts]
