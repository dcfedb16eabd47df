"""The cues of a subtitle file, each with its times and its rows said once."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from pipeline.base.errors import Fault, warn
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.numbers import CLOCK, parse_time
from pipeline.base.text.text import tidy
from pipeline.talk.transcripts.formats.speakers import is_name_alone, looks_like_name, split_prefix

# Opens a WebVTT file that whom wrote. In it, a cue with no voice has no speaker.
OWN_NOTE = "NOTE Written by whom. The numbers of the cues give the order of the transcript."
# The second form is SBV's, from YouTube and Google Meet.
TIMING = re.compile(rf"({CLOCK})(?: ?--> ?|(?<=\.\d{{3}}),)({CLOCK})(?: .*)?")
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


@dataclass
class Cue:
    number: int
    timing: str
    identifier: str = ""
    rows: list[str] = field(default_factory=list)


def looks_like_subtitles(rows: Sequence[str]) -> bool:
    """For subtitles that were saved as text, and Teams's older exports."""
    is_timing = [
        (m := TIMING.fullmatch(row)) is not None and m.end(2) == len(row) for row in rows[:50]
    ]
    return (
        any(row.startswith("WEBVTT") for row in rows[:3])
        or any(is_timing[:3])
        or sum(is_timing) > 2
    )


def find_cues(path: Path, source: list[str], faults: list[Fault]) -> list[Cue]:
    """Cues are found by their times, so that missing or extra blank lines lose nothing."""
    rows = [tidy(row) for row in source]
    is_timing = [bool(TIMING.fullmatch(row) or BROKEN_TIMING.match(row)) for row in rows]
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
        elif opens_block and cues[-1].rows and (row.isdigit() or names_a_speaker(row)):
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
        return opens_block and touches_timing and not names_a_speaker(row)
    if row.isdigit():
        return opens_block or touches_timing
    is_teams_id = bool(re.fullmatch(r"[\da-f-]{36}(?:/[\d-]+)?", row))
    return is_teams_id or (opens_block and touches_timing and not names_a_speaker(row))


def cue_times(timing: str, whole_milliseconds: bool) -> tuple[float, float]:
    if not (match := TIMING.fullmatch(timing)):
        fix = "Write them like `00:00:12.000 --> 00:00:14.500`."
        raise BadValue(f"the times in {quoted(timing)} cannot be read", fix)
    start, end = (
        re.sub(r"(?<=[.,])\d+", lambda digits: digits[0].zfill(3 * whole_milliseconds), clock)
        for clock in match.groups()
    )
    return parse_time(start, "the start"), parse_time(end, "the end")


def has_whole_milliseconds(path: Path, cues: Sequence[Cue]) -> bool:
    """Teams writes 2 s and 90 ms as `0:0:2.90`, beside `0:0:5.300`. It pads no number."""
    clocks = [clock for cue in cues if (m := TIMING.fullmatch(cue.timing)) for clock in m.groups()]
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


def without_repeats(cues: Sequence[Cue]) -> list[Cue]:
    """Live captions show each row again as it scrolls up, or as it grows word by word."""
    shown = [[unmarked(row) for row in cue.rows] for cue in cues]
    repeats = [_repeated_rows(above, rows) for above, rows in pairwise(shown)]
    moving = sum(
        count > 0 and a != b for count, (a, b) in zip(repeats, pairwise(shown), strict=True)
    )
    if moving < 2 or moving <= _ROLLING_SHARE * len(repeats):
        return list(cues)
    kept = [Cue(cues[0].number, cues[0].timing, cues[0].identifier, shown[0])]
    for cue, rows, count in zip(cues[1:], shown[1:], repeats, strict=True):
        if count and kept[-1].rows:
            kept[-1].rows[-1] = rows[count - 1]
        if rows[count:]:
            kept.append(Cue(cue.number, cue.timing, cue.identifier, rows[count:]))
        elif count:
            start, end = kept[-1].timing.partition("-->")[0], cue.timing.partition("-->")[2]
            kept[-1].timing = f"{start}-->{end}" if end else kept[-1].timing
    return kept


def names_a_speaker(row: str) -> bool:
    name, _ = split_prefix(unmarked(row)) or ("", row)
    return bool(VOICE.match(row)) or looks_like_name(name)


def unmarked(text: str) -> str:
    return MARKUP.sub("", text).strip()


def plain(text: str) -> str:
    return ENTITY.sub(lambda match: html.unescape(match[0]), unmarked(text))


def _repeated_rows(above: list[str], rows: list[str]) -> int:
    """How many of a cue's first rows are the last of the cue above. The last may have grown."""
    for count in range(min(len(above), len(rows), 4), 0, -1):
        is_same = above[-count:-1] == rows[: count - 1]
        if is_same and f"{rows[count - 1]} ".startswith(f"{above[-1]} "):
            return count
    return 0
