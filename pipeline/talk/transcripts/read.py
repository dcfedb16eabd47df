"""Any transcript file to lines."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from pipeline.base.errors import Fault, refuse, warn
from pipeline.talk.transcripts.formats import elan_read, segments, sheet, subtitles, text
from pipeline.talk.transcripts.types import Line

_READERS: dict[str, Callable[[Path], list[Line]]] = {
    ".txt": text.read,
    ".vtt": subtitles.read,
    ".srt": subtitles.read,
    ".csv": sheet.read,
    ".tsv": sheet.read,
    ".json": segments.read,
    ".eaf": elan_read.read,
}


def read_transcript(path: Path) -> list[Line]:
    """The lines in the file's order. Raises an `InputError` with every fault in the file."""
    if (reader := _READERS.get(path.suffix.lower())) is None:
        fix = f"Save it as one of: {' '.join(_READERS)}."
        raise refuse(path, "this is not a kind of transcript that whom reads", fix)
    lines = reader(path)
    if not lines:
        raise refuse(path, "it has no utterances", "Check that it is the right file.")
    _check_speakers(path, lines)
    if silent := [line for line in lines if not line.text]:
        cause = f"{len(silent)} of {len(lines)} utterances have no words, first here"
        warn(Fault(path, cause, "They are kept; remove any that are slips.", silent[0].number))
    if back := [line for earlier, line in pairwise(lines) if line.start < earlier.start]:
        cause = f"the clock steps back {len(back)} time(s), first here"
        warn(Fault(path, cause, "The file's order is kept; check the times.", back[0].number))
    return lines


def _check_speakers(path: Path, lines: list[Line]) -> None:
    nameless = [line for line in lines if not line.speaker]
    if len(nameless) == len(lines):
        fix = "Name who speaks each line, or transcribe with speakers: `whisperx --diarize`."
        raise refuse(path, "it names no speakers", fix)
    if nameless:
        cause = f"{len(nameless)} of {len(lines)} utterances have no speaker, first here"
        fix = "They are context only; name the speaker to get samples from them."
        warn(Fault(path, cause, fix, nameless[0].number))
