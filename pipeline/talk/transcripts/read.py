"""Any transcript file to lines."""

import math
import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from pipeline.base.errors import Fault, InputError, muted, refuse, warn
from pipeline.base.text.faults import quoted
from pipeline.base.text.numbers import format_clock
from pipeline.corpus.columns import NamedColumns
from pipeline.corpus.folders import TRANSCRIPT_SUFFIXES
from pipeline.talk.transcripts.formats.source import source_lines
from pipeline.talk.transcripts.formats.speakers import (
    PAUSE,
    carry_speakers,
    looks_like_name,
    speakers_from_words,
)
from pipeline.talk.transcripts.replies import joined_parts
from pipeline.talk.transcripts.types import Line

# Few recordings are silent for an hour, and few meetings start before one in the morning.
_LATEST_FIRST_START = 3600
_MAY_NAME = re.compile(r"[^:]{1,100}:(?!\d)")
_CHAT_MESSAGE = re.compile(r"(?:\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d(\s+From .+:|\t )?")
_CHAT_FILE = re.compile(r"meeting_saved_(?:new_)?chat|GMT\d{8}-\d{6}_Recording.*Chat")


def read_transcript(path: Path, columns: NamedColumns | None = None) -> list[Line]:
    """The lines in the file's order. Raises an `InputError` with every fault in the file."""
    if is_meeting_chat(path):
        cause = "this is Zoom's chat, which was typed and not spoken"
        raise refuse(path, cause, "Give whom the meeting's recording, or its .vtt transcript.")
    return _checked(path, _read_format(path, columns or {}))


def is_meeting_chat(path: Path) -> bool:
    """Whether this is the file of typed messages that Zoom saves beside a recording."""
    if path.suffix.lower() != ".txt":
        return False
    try:
        with muted():
            messages = [m for row in source_lines(path) if (m := _CHAT_MESSAGE.match(row))]
    except InputError:
        return False
    # In other languages than English, only the file's name and a stray space give it away.
    are_chat = (m[1] and (":" in m[1] or path.stem == "chat") for m in messages)
    return bool(messages) and (bool(_CHAT_FILE.fullmatch(path.stem)) or all(are_chat))


def read_games(path: Path, columns: NamedColumns | None = None) -> dict[str, list[Line]]:
    """Each game of a table with a `game` column, or each sheet of a workbook."""
    from pipeline.talk.transcripts.formats import sheet

    games = sheet.read_games(path, columns or {})
    return {game: _checked(path, lines) for game, lines in games.items()}


def _read_format(path: Path, columns: NamedColumns) -> list[Line]:
    """Each format is imported only when a file needs it."""
    match path.suffix.lower():
        case ".txt" | ".docx":
            from pipeline.talk.transcripts.formats import text

            return text.read(path, source_lines(path), columns)
        case ".vtt" | ".srt" | ".sbv":
            from pipeline.talk.transcripts.formats import subtitles

            return subtitles.read(path, source_lines(path))
        case ".csv" | ".tsv" | ".xlsx" | ".xls":
            from pipeline.talk.transcripts.formats import sheet

            return sheet.read(path, columns)
        case ".json":
            from pipeline.talk.transcripts.formats import segments

            return segments.read(path, columns)
        case ".eaf":
            from pipeline.talk.transcripts.formats import elan_read

            return elan_read.read(path)
        case ".textgrid":
            from pipeline.talk.transcripts.formats import textgrid

            return textgrid.read(path)
        case ".cha":
            from pipeline.talk.transcripts.formats import chat

            return chat.read(path, source_lines(path))
    fix = f"Save it as one of: {' '.join(TRANSCRIPT_SUFFIXES)}."
    raise refuse(path, "this is not a kind of transcript that whom reads", fix)


def _checked(path: Path, lines: list[Line]) -> list[Line]:
    lines = joined_parts([[e] if e.addressee or not PAUSE.fullmatch(e.text) else [] for e in lines])
    if not lines:
        raise refuse(path, "it has no utterances", "Check that it is the right file.")
    if not any(line.speaker for line in lines):
        lines = carry_speakers(path, speakers_from_words(lines))
    _check_speakers(path, lines)
    if silent := [line for line in lines if not line.text]:
        cause = f"{len(silent)} of {len(lines)} utterances have no words, first here"
        warn(Fault(path, cause, "They are kept; remove any that are slips.", silent[0].number))
    return _with_checked_times(path, _with_every_start(path, lines))


def _check_speakers(path: Path, lines: list[Line]) -> None:
    nameless = [line for line in lines if not line.speaker]
    if len(nameless) == len(lines):
        firsts = Counter(line.text.partition(" ")[0] for line in lines)
        recurring = [word for word, count in firsts.most_common() if count > 1 and len(word) > 1]
        if 2 * sum(firsts[word] for word in recurring[:8] if not word.islower()) >= len(lines) > 3:
            cause = f"lines start with words such as {quoted(recurring[0])}, not marked as names"
            raise refuse(path, cause, "Put a colon after each speaker's name.", lines[0].number)
        if 2 * len(marked := [line for line in lines if _MAY_NAME.match(line.text)]) > len(lines):
            cause = f"whom finds no speaker's name in lines such as {quoted(marked[0].text)}"
            raise refuse(path, cause, "Start each with the name and a colon.", marked[0].number)
        fix = "Name who speaks each line, or give whom the recording to transcribe."
        raise refuse(path, "it names no speakers", fix)
    counts = Counter(line.speaker for line in lines)
    for line in lines:
        is_like_name = looks_like_name(line.speaker) and any(map(str.isalnum, line.speaker))
        if line.speaker and counts[line.speaker] == 1 and not is_like_name:
            cause = f"{quoted(line.speaker)} was taken as a speaker's name"
            warn(Fault(path, cause, "If it is none, correct this line.", line.number))
            break
    if nameless:
        cause = f"{len(nameless)} of {len(lines)} utterances have no speaker, first here"
        fix = "They are context only; name the speaker to get samples from them."
        warn(Fault(path, cause, fix, nameless[0].number))


def _with_every_start(path: Path, lines: list[Line]) -> list[Line]:
    """Where only some lines have a time, the others start at the last time above them."""
    untimed = [line for line in lines if math.isnan(line.start)]
    if not untimed:
        return lines
    if len(untimed) == len(lines):
        return [replace(line, end=None) for line in lines]
    cause = f"{len(untimed)} utterance(s) have only the last time above them, first here"
    fix = "Answers from text are not affected. With a video, give each its own time."
    warn(Fault(path, cause, fix, untimed[0].number))
    next_starts, following = [], math.inf
    for line in reversed(lines):
        next_starts.append(following := following if math.isnan(line.start) else line.start)
    filled, start, end = [], 0.0, 0.0
    for line, following in zip(lines, reversed(next_starts), strict=True):
        start = max(start, min(end, following)) if math.isnan(line.start) else line.start
        end = line.end or start
        filled.append(replace(line, start=start))
    return filled


def _with_checked_times(path: Path, lines: list[Line]) -> list[Line]:
    if back := [line for earlier, line in pairwise(lines) if line.start < earlier.start]:
        cause = f"the clock steps back {len(back)} time(s), first here"
        warn(Fault(path, cause, "The file's order is kept; check the times.", back[0].number))
    if (first := lines[0].start) >= _LATEST_FIRST_START:
        cause = f"its times, from {format_clock(first)[:-4]}, look like the time of day"
        fix = (
            "With a video, set `offset` in games.csv, or --offset: "
            f"{-first:.0f} if it starts with the first line."
        )
        warn(Fault(path, cause, fix, lines[0].number))

    def ends_early(line: Line) -> bool:
        return line.end is not None and line.end < line.start

    if early := list(filter(ends_early, lines)):
        cause = f"{len(early)} utterance(s) end before they start, first here"
        warn(Fault(path, cause, "Their ends are left out; check the times.", early[0].number))
    return [replace(line, end=None) if ends_early(line) else line for line in lines]
