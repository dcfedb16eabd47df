"""Lines to any transcript file."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.base.errors import refuse
from pipeline.base.files import write_text
from pipeline.corpus.folders import TRANSCRIPT_SUFFIXES
from pipeline.talk.transcripts.formats import elan_write, segments, sheet, subtitles, text
from pipeline.talk.transcripts.types import Guess, Line

PREDICTION_SUFFIXES = (".csv", ".tsv", ".json", ".vtt", ".eaf")


def write_transcript(
    path: Path,
    lines: Sequence[Line],
    guesses: Sequence[Guess] | None = None,
    media: Path | None = None,
) -> None:
    """Write in the format of the suffix, with the labels. An ELAN file links to `media`."""
    check_output(path, with_guesses=guesses is not None)
    write_text(path, render_transcript(path, lines, guesses, media))


def check_output(path: Path, with_guesses: bool = False) -> None:
    """Refuse a name that cannot be written, so that a command can do so before any long work."""
    suffixes = PREDICTION_SUFFIXES if with_guesses else TRANSCRIPT_SUFFIXES
    if path.suffix.lower() not in suffixes:
        cause = f"whom does not write {'predictions' if with_guesses else 'transcripts'} this way"
        raise refuse(path, cause, f"End the name in one of: {' '.join(suffixes)}.")
    if path.is_dir():
        raise refuse(path, "this is a folder", "Name a file.")


def render_transcript(
    path: Path,
    lines: Sequence[Line],
    guesses: Sequence[Guess] | None = None,
    media: Path | None = None,
) -> str:
    """What `write_transcript` would put in `path`."""
    match path.suffix.lower():
        case ".txt":
            return text.render(lines)
        case ".srt":
            return subtitles.render_srt(lines)
        case ".vtt":
            return subtitles.render_vtt(lines, guesses or ())
        case ".json":
            return segments.render(lines, guesses or ())
        case ".eaf":
            return elan_write.render(lines, guesses or (), path, media)
    delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
    if guesses is None:
        return sheet.render(lines, delimiter)
    return sheet.render_questions(lines, guesses, delimiter)
