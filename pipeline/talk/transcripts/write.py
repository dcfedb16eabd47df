"""Lines to any transcript file."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.base.errors import Fault, refuse, warn
from pipeline.base.files import write_text
from pipeline.talk.transcripts.answer_rows import Games, answers_csv, probabilities_csv
from pipeline.talk.transcripts.formats import sheet
from pipeline.talk.transcripts.types import Answer, Line, has_reply_labels, has_times

WRITTEN_SUFFIXES = (".txt", ".csv", ".tsv", ".vtt", ".srt", ".json", ".eaf")
PREDICTION_SUFFIXES = (".csv", ".tsv", ".json", ".vtt", ".eaf")
_NEED_TIMES = (".vtt", ".srt", ".eaf")
_NO_LINKS = (".txt", ".vtt", ".srt")
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def write_transcript(
    path: Path,
    lines: Sequence[Line],
    answers: Sequence[Answer] | None = None,
    media: Path | None = None,
) -> None:
    """Write in the format of the suffix, with the labels. An ELAN file links to `media`."""
    check_output(path, with_answers=answers is not None, lines=lines)
    if path.suffix.lower() in _NO_LINKS and has_reply_labels(lines):
        warn(Fault(path, "this format cannot hold the reply labels", "For those, write a .csv."))
    write_text(path, render_transcript(path, lines, answers, media))


def check_output(path: Path, with_answers: bool = False, lines: Sequence[Line] = ()) -> None:
    """Refuse a name that cannot be written, so that a command can do so before any long work."""
    suffixes = PREDICTION_SUFFIXES if with_answers else WRITTEN_SUFFIXES
    if path.suffix.lower() not in suffixes:
        cause = f"whom does not write {'predictions' if with_answers else 'transcripts'} this way"
        raise refuse(path, cause, f"End the name in one of: {' '.join(suffixes)}.")
    if path.is_dir():
        raise refuse(path, "this is a folder", "Name a file.")
    if path.suffix.lower() in _NEED_TIMES and not has_times(lines):
        others = " ".join(suffix for suffix in suffixes if suffix not in _NEED_TIMES)
        cause = "this format needs times, and the transcript has none"
        raise refuse(path, cause, f"End the name in one of: {others}.")


def check_table_output(path: Path, what: str) -> None:
    """As `check_output`, for something that only a table can hold."""
    if path.suffix.lower() not in _DELIMITERS:
        raise refuse(path, f"{what} go in one table", "End the name in .csv or .tsv.")
    check_output(path)


def render_games(path: Path, games: Games, left_out: int = 0) -> str:
    """One table of answers, with a `game` column first."""
    return answers_csv(games, _DELIMITERS[path.suffix.lower()], with_game=True, left_out=left_out)


def write_probabilities(path: Path, games: Games) -> None:
    write_text(path, probabilities_csv(games, _DELIMITERS[path.suffix.lower()]))


def render_transcript(
    path: Path,
    lines: Sequence[Line],
    answers: Sequence[Answer] | None = None,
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

            return subtitles_write.render_vtt(lines, answers or ())
        case ".json":
            from pipeline.talk.transcripts.formats import segments

            return segments.render(lines, answers or ())
        case ".eaf":
            from pipeline.talk.transcripts.formats import elan_write

            return elan_write.render(lines, answers or (), path, media)
    delimiter = _DELIMITERS.get(path.suffix.lower(), ",")
    if answers is None:
        return sheet.render(lines, delimiter)
    return answers_csv({"": (lines, answers)}, delimiter)
