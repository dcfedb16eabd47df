"""The check that every command makes of a file that it is to write: nobody's work is lost."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from pipeline.base.errors import InputError, muted, refuse
from pipeline.corpus.folders import TRANSCRIPT_SUFFIXES
from pipeline.talk.transcripts.read import read_games, read_transcript
from pipeline.talk.transcripts.types import Line

# What whom reads in a corpus or a model folder, or in a folder of several.
_READ_IN_A_FOLDER = (
    *("games.csv", "anchors.csv", "aliases.csv", "corpus.json"),
    *("transcripts/*", "videos/*", "poses/**/*", "mvit/*"),
    *("model.json", "*.safetensors", "language/*"),
)
# The sheet of `whom evaluate`, whose labels are copies of a corpus's, or a table of probabilities.
_SCORE_SHEET = re.compile(rb"(\xef\xbb\xbf)?game([,\t]line)?[,\t]task[,\t]")
_TABLE_OF_GAMES = re.compile(rb'(\xef\xbb\xbf)?"?game"?[,;\t]"?line\b')
_LABEL_WORDS = re.compile(rb"predicted|addressee|referent|\(to ", re.IGNORECASE)
_KEEP = "Name another file, or delete this one."

_Kept = Sequence[Line] | Mapping[str, Sequence[Line]]


def guard_output(output: Path | None, inputs: Iterable[Path | None] = (), kept: _Kept = ()) -> None:
    """Refuse an `output` that is one of the `inputs`, or that holds labels which `kept` lacks.

    An input is a file, a corpus or a model folder. `kept` are the lines that will be written, if
    the output is a transcript, or those of each game. Call this before any long work.
    """
    if output is None or not output.exists():
        return
    if output.is_dir():
        raise refuse(output, "this is a folder", "Name a file.")
    if any(output.samefile(file) for file in _files(inputs)):
        raise refuse(output, "this is an input, which would be lost", "Name another file.")
    if output.name.lower() == "games.csv" or (
        output.resolve().parent.name == "transcripts"
        and (output.resolve().parent.parent / "games.csv").exists()
        and (isinstance(kept, Mapping) or not kept)
    ):
        raise refuse(output, "this is part of a corpus, and would be lost", _KEEP)
    if output.suffix.lower() in TRANSCRIPT_SUFFIXES and output.is_file():
        _check_labels_are_kept(output, kept)


def _files(inputs: Iterable[Path | None]) -> Iterator[Path]:
    for path in filter(None, inputs):
        found: Iterable[Path] = [path]
        if path.is_dir():
            patterns = (f"{depth}{name}" for depth in ("", "*/") for name in _READ_IN_A_FOLDER)
            found = (file for pattern in patterns for file in path.glob(pattern))
        yield from filter(Path.exists, found)


def _check_labels_are_kept(output: Path, kept: _Kept) -> None:
    """Running the same command again must not undo an afternoon of labelling."""
    content = output.read_bytes()
    if _SCORE_SHEET.match(content):
        return
    try:
        with muted():
            has_games = _TABLE_OF_GAMES.match(content)
            earlier = read_games(output) if has_games else {"": read_transcript(output)}
    except InputError:
        # Without its zero bytes, the ASCII of UTF-16 reads as it does in any other encoding.
        if _LABEL_WORDS.search(content.replace(b"\0", b"")):
            cause = "it holds predictions or labels that someone has edited, which would be lost"
            raise refuse(output, cause, _KEEP) from None
        return
    if not isinstance(kept, Mapping):
        kept = dict.fromkeys(earlier, kept) if kept and len(earlier) == 1 else {}
    lost = sum(len(_labels(lines) - _labels(kept.get(game, ()))) for game, lines in earlier.items())
    if lost:
        lacking = " that the transcript lacks" if kept else ""
        raise refuse(output, f"it holds {lost} label(s){lacking}, which would be lost", _KEEP)


def _labels(lines: Sequence[Line]) -> set[tuple[int, int | None, str]]:
    addressees = {(row, None, line.addressee) for row, line in enumerate(lines) if line.addressee}
    return addressees | {
        (row, each.start, each.name) for row, line in enumerate(lines) for each in line.referents
    }
