"""Lines to any transcript file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pipeline.base.errors import refuse
from pipeline.base.files import write_text
from pipeline.talk.transcripts.formats import sheet
from pipeline.talk.transcripts.types import Guess, Line, has_times

WRITTEN_SUFFIXES = (".txt", ".csv", ".tsv", ".vtt", ".srt", ".json", ".eaf")
PREDICTION_SUFFIXES = (".csv", ".tsv", ".json", ".vtt", ".eaf")
_NEED_TIMES = (".vtt", ".srt", ".eaf")
_DELIMITERS = {".csv": ",", ".tsv": "\t"}

# For each game, its lines and the guesses about them.
Games = Mapping[str, tuple[Sequence[Line], Sequence[Guess]]]


def write_transcript(
    path: Path,
    lines: Sequence[Line],
    guesses: Sequence[Guess] | None = None,
    media: Path | None = None,
) -> None:
    """Write in the format of the suffix, with the labels. An ELAN file links to `media`."""
    check_output(path, with_guesses=guesses is not None, lines=lines)
    write_text(path, render_transcript(path, lines, guesses, media))


def check_output(path: Path, with_guesses: bool = False, lines: Sequence[Line] = ()) -> None:
    """Refuse a name that cannot be written, so that a command can do so before any long work."""
    suffixes = PREDICTION_SUFFIXES if with_guesses else WRITTEN_SUFFIXES
    if path.suffix.lower() not in suffixes:
        cause = f"whom does not write {'predictions' if with_guesses else 'transcripts'} this way"
        raise refuse(path, cause, f"End the name in one of: {' '.join(suffixes)}.")
    if path.is_dir():
        raise refuse(path, "this is a folder", "Name a file.")
    if path.suffix.lower() in _NEED_TIMES and not has_times(lines):
        others = " ".join(suffix for suffix in suffixes if suffix not in _NEED_TIMES)
        cause = "this format needs times, and the transcript has none"
        raise refuse(path, cause, f"End the name in one of: {others}.")


def check_games_output(path: Path) -> None:
    """As `check_output`, for the answers about several games."""
    if path.suffix.lower() not in _DELIMITERS:
        cause = "the answers about several games go in one table"
        raise refuse(path, cause, "End the name in .csv or .tsv.")
    check_output(path)


def render_games(path: Path, games: Games) -> str:
    """One table of answers, with a `game` column first."""
    return sheet.render_questions(games, _DELIMITERS[path.suffix.lower()], with_game=True)


def render_transcript(
    path: Path,
    lines: Sequence[Line],
    guesses: Sequence[Guess] | None = None,
    media: Path | None = None,
) -> str:
    """What `write_transcript` would put in `path`."""
    match path.suffix.lower():
        case ".txt":
            from pipeline.talk.transcripts.formats import text

            return text.render(lines)
        case ".srt":
            from pipeline.talk.transcripts.formats import subtitles_write

            return subtitles_write.render_srt(lines)
        case ".vtt":
            from pipeline.talk.transcripts.formats import subtitles_write

            return subtitles_write.render_vtt(lines, guesses or ())
        case ".json":
            from pipeline.talk.transcripts.formats import segments

            return segments.render(lines, guesses or ())
        case ".eaf":
            from pipeline.talk.transcripts.formats import elan_write

            return elan_write.render(lines, guesses or (), path, media)
    delimiter = _DELIMITERS.get(path.suffix.lower(), ",")
    if guesses is None:
        return sheet.render(lines, delimiter)
    return sheet.render_questions({"": (lines, guesses)}, delimiter)
