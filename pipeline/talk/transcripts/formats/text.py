"""Plain text: a name and a time, then the words, on that line or on those below."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any, refuse, warn
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.numbers import CLOCK, format_clock, parse_time
from pipeline.base.text.text import read_lines, tidy
from pipeline.corpus.roster import name_key
from pipeline.talk.transcripts.formats import subtitles
from pipeline.talk.transcripts.formats.speakers import looks_like_name, speakers_among, split_prefix
from pipeline.talk.transcripts.labels import labelled_text, make_line
from pipeline.talk.transcripts.types import NO_TIME, Line, has_times

_TIME = rf"(?P<start>{CLOCK})(?: ?(?:-->|[-–]) ?(?P<end>{CLOCK}))?"
_BRACKETED = rf"[(\[] ?{_TIME} ?[)\]]"
_NAME = r"(?P<name>[^:：]{1,100}?)"
_ANY_NAME = r"(?P<name>(?:(?!\d:\d).){1,100}?)"
_WORDS = r"[:：] ?(?P<text>.*)"
# The ways that an utterance may begin. A file keeps to one, which is how a wrapped line that
# ends in "at 10:30" is told from a speaker called "at".
_LAYOUTS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:{_ANY_NAME} ?)??{_BRACKETED} ?(?:{_WORDS})?",  # Ann (00:12): words
        rf"{_BRACKETED}(?: -)? ?(?:{_NAME} ?[:：](?: |$|(?=\D)))?(?P<text>.*)",  # [0:12] Ann: words
        rf"{_TIME}(?: -)? {_NAME} ?{_WORDS}",  # 00:12 Ann: words
        rf"{_NAME}: {_BRACKETED} ?(?P<text>.*)",  # Ann: (00:12) words
        rf"{_NAME}(?: [-–|]|[:,])? {_TIME}(?:: (?P<text>.*)|:)?",  # Ann 0:12
        rf"{_TIME}(?: [-–|])? {_NAME}",  # 0:12 Ann
        rf"{_NAME} {_BRACKETED} (?P<text>.*)",  # Ann (00:12) words
        rf"{_BRACKETED}(?: [-–|])? {_NAME}",  # [0:12] Ann
    )
]
_NAME_FIRST, _TIME_FIRST = _LAYOUTS[:2]
_HAS_TIME = re.compile(r"\d:\d")
_BROKEN_HEADING = re.compile(r"[^:]{1,60}[(\[]-?\d[\w:.,; ]{0,15}[)\]]:|[^:]{1,60}\(\d+:\d+:? ")
_MAY_BE_A_HEADING = re.compile(rf"[A-Z][\w.'-]*(?: [A-Z\d][\w.'-]*)?: |[(\[]?{CLOCK}")
# What Teams and Otter add, which nobody said.
_SIGNATURE = re.compile(r".{1,100} (?:started|stopped) transcription|Transcribed by https://\S+")
_EXAMPLE = "Write each utterance as `Ann (00:12): words`."


@dataclass
class _Turn:
    number: int
    heading: dict[str, str]
    words: list[str] = field(default_factory=list)
    source: str = ""


def read(path: Path) -> list[Line]:
    rows = [(n, text) for n, row in enumerate(read_lines(path), 1) if (text := tidy(row))]
    if subtitles.looks_like_subtitles([text for _, text in rows[:3]]):
        return subtitles.read(path)
    faults: list[Fault] = []
    lines = []
    if _is_untimed([text for _, text in rows]):
        speakers = speakers_among(text for _, text in rows)
        turns: list[_Turn] = []
        for number, text in rows:
            name, words = split_prefix(text) or ("", text)
            if name_key(name) in speakers:
                turns.append(_Turn(number, {"name": name}, [words]))
            elif turns:
                turns[-1].words.append(text)
            else:
                _warn_of(path, [(number, text)], "taken as a title or footer")
        for turn in turns:
            with at_line(faults, path, turn.number):
                text = " ".join(turn.words)
                lines.append(make_line(turn.number, NO_TIME, None, turn.heading["name"], text))
        raise_if_any(faults)
        return lines
    speaker = ""
    for turn in _turns(path, rows, faults):
        heading = turn.heading
        # A time alone on its line begins another paragraph by the same speaker.
        speaker = heading.get("name") or (speaker if turn.words and not heading.get("text") else "")
        with at_line(faults, path, turn.number):
            end = parse_time(heading["end"]) if "end" in heading else None
            text = " ".join([heading.get("text", ""), *turn.words])
            lines.append(make_line(turn.number, parse_time(heading["start"]), end, speaker, text))
    raise_if_any(sorted(faults, key=lambda fault: fault.line or 0))
    return lines


def _is_untimed(rows: list[str]) -> bool:
    stamp = re.compile(rf"^(?:[^:]*: |[^:]*?)\W?{CLOCK}|#{CLOCK}")
    named = sum(bool(split_prefix(row)) for row in rows)
    return 2 * named > len(rows) and not any(map(stamp.search, rows))


def render(lines: Sequence[Line]) -> str:
    if not has_times(lines):
        return "".join(f"{line.speaker}: {labelled_text(line)}".strip() + "\n" for line in lines)
    rows = []
    for line in lines:
        clock = format_clock(line.start).removeprefix("00:").rstrip("0").rstrip(".")
        rows.append(f"{line.speaker} ({clock}): {labelled_text(line)}".strip() + "\n")
    return "".join(rows)


def _turns(path: Path, rows: list[tuple[int, str]], faults: list[Fault]) -> list[_Turn]:
    if not rows:
        return []
    layout = _choose_layout(path, [text for _, text in rows])
    headings = [_heading(layout, text) for _, text in rows]
    speakers = Counter(name_key(each["name"]) for each in headings if each and "name" in each)
    if not speakers:
        return _turns_under_times(path, rows, headings)
    words_follow = 2 * sum(bool(each and each.get("text")) for each in headings) > speakers.total()
    if layout is _TIME_FIRST:
        headings = [each and _without_false_name(each, speakers) for each in headings]
    turns: list[_Turn] = []
    skipped, doubtful = [], []
    for (number, text), candidate in zip(rows, headings, strict=True):
        with at_line(faults, path, number):
            is_prose = candidate is None or _is_prose(candidate, speakers, words_follow)
            if heading := _in_another_layout(text, speakers) if is_prose else candidate:
                turns.append(_Turn(number, heading, source=text))
                continue
            _check_is_only_words(text, speakers)
            if not turns or _SIGNATURE.fullmatch(text):
                skipped.append((number, text))
                continue
            turns[-1].words.append(text)
            if candidate or _MAY_BE_A_HEADING.match(text):
                doubtful.append((number, text))
    if len(turns) > 1 and _is_title(turns[0], turns[1], speakers):
        title = turns.pop(0)
        skipped += [(title.number, text) for text in (title.source, *title.words)]
    _warn_of(path, skipped, "taken as a title or footer")
    _warn_of(path, doubtful, "joined to the utterance above")
    return turns


def _turns_under_times(
    path: Path, rows: list[tuple[int, str]], headings: list[dict[str, str] | None]
) -> list[_Turn]:
    """A time alone on its line, with `Ann: words` below it."""
    speakers = speakers_among(text for _, text in rows if not re.match(_BRACKETED, text))
    turns: list[_Turn] = []
    title = []
    for (number, text), heading in zip(rows, headings, strict=True):
        name, words = split_prefix(text) or ("", text)
        if heading:
            turns.append(_Turn(number, heading))
        elif not turns:
            title.append((number, text))
        elif name_key(name) in speakers:
            last = turns[-1]
            if not (last.words or last.heading.get("text")):
                turns.pop()
            turns.append(_Turn(number, last.heading | {"name": name, "text": words}))
        else:
            turns[-1].words.append(text)
    _warn_of(path, title, "taken as a title or footer")
    return turns


def _warn_of(path: Path, rows: list[tuple[int, str]], fate: str) -> None:
    if rows:
        cause = f"{len(rows)} line(s), such as {quoted(rows[0][1])}, were {fate}"
        warn(Fault(path, cause, "If one is an utterance, give it a name and a time.", rows[0][0]))


def _is_title(first: _Turn, second: _Turn, speakers: Counter[str]) -> bool:
    """`Weekly Sync 10:30` has a name that never speaks again, and no words or too late a time."""
    if "text" in first.heading or speakers[name_key(first.heading.get("name", ""))] != 1:
        return False
    clocks = [
        [int(n) for n in re.findall(r"\d+", turn.heading["start"])] for turn in (first, second)
    ]
    return not first.words or clocks[0] > clocks[1]


def _choose_layout(path: Path, rows: list[str]) -> re.Pattern[str]:
    timed = (pair for pair in pairwise([*rows, ""]) if _HAS_TIME.search(pair[0]))
    sample = list(islice(timed, 200))

    def evidence(layout: re.Pattern[str]) -> tuple[int, int]:
        """How many rows give a name and lead to words, and how many fit at all."""
        found = [(heading, below) for row, below in sample if (heading := _heading(layout, row))]
        named = sum(
            "name" in heading
            and not _is_prose(heading, Counter())
            and ("text" in heading or bool(below and not layout.fullmatch(below)))
            for heading, below in found
        )
        return named, len(found)

    best = max(_LAYOUTS, key=evidence)
    named, fitting = evidence(best)
    # Times in brackets need no name beside them: it may be on the row below.
    if not named and not (fitting and best in (_NAME_FIRST, _TIME_FIRST)):
        raise refuse(path, "no line has both a speaker's name and a time", _EXAMPLE)
    return best


def _heading(layout: re.Pattern[str], text: str) -> dict[str, str] | None:
    if not (match := layout.fullmatch(text)):
        return None
    heading = {key: value for key, value in match.groupdict().items() if value is not None}
    if name := heading.get("name"):
        # Zoom's saved captions have `[Ann] 14:03:12`, and Markdown has `**Ann**`.
        bracketed = layout is not _NAME_FIRST and re.fullmatch(r"\[[^\[\]]+\]", name)
        heading["name"] = (
            name[1:-1] if bracketed else re.sub(r"^\*\*(.+)\*\*$", r"\1", name.rstrip(":"))
        )
    return heading


def _is_prose(heading: dict[str, str], speakers: Counter[str], words_follow: bool = False) -> bool:
    """Whether a line with a time and no colon is only a sentence: "we meet at 10:30".

    `words_follow`: in this file, an utterance's words start on the line of its name.
    """
    name = heading.get("name", "").strip()
    if "text" in heading or not name:
        return False
    if name.split()[-1].lower() in ("at", "by", "until", "around", "about", "from", "is"):
        return True
    is_date = re.search(r"\d{4}|\d[/.-]\d+[/.-]\d|^(?:Duration|Time|Length|Start)$", name)
    is_rare = speakers[name_key(name)] < 2
    return is_rare and (words_follow or bool(is_date) or not looks_like_name(name))


def _without_false_name(heading: dict[str, str], speakers: Counter[str]) -> dict[str, str]:
    """`[00:12] Here is the plan: go` has no speaker."""
    name = heading.get("name", "")
    if speakers[name_key(name)] != 1 or looks_like_name(name):
        return heading
    return heading | {"name": "", "text": f"{name}: {heading['text']}"}


def _in_another_layout(text: str, speakers: Counter[str]) -> dict[str, str] | None:
    """Someone typed this line their own way. A known speaker, or the plainest forms, prove it."""
    for layout in _LAYOUTS if _HAS_TIME.search(text) else ():
        heading = _heading(layout, text)
        if heading and "name" in heading and not _is_prose(heading, speakers):
            # A line that holds only a name and a time may have been counted as a speaker itself.
            is_plain = layout in (_NAME_FIRST, _TIME_FIRST) and "text" in heading
            if is_plain or speakers[name_key(heading["name"])] > ("text" not in heading):
                return heading
    return None


def _check_is_only_words(text: str, speakers: Counter[str]) -> None:
    name, colon, _ = text.partition(":")
    if colon and name_key(name) in speakers:
        raise BadValue(f"this line by {name} has no time", _EXAMPLE)
    starts_with_speaker = name_key(re.split(r"[(\[]", name)[0]) in speakers
    if _BROKEN_HEADING.match(text) or (starts_with_speaker and re.match(r"[^:]*[)\]]:", text)):
        raise BadValue(f"the time in {quoted(text)} cannot be read", _EXAMPLE)
