"""Answers for a recording as a file or a table, and as a page."""

import io
from collections.abc import Iterable, Sequence
from contextlib import redirect_stderr
from pathlib import Path

from models.use.prediction import Predictor
from pipeline.base.errors import InputError, notice, refuse
from pipeline.inputs.recording import Details, Recording, read_corpus_game, read_recording
from pipeline.results.review.content import Review
from pipeline.results.review.page import check_page_name, write_review
from pipeline.talk.transcripts.corrections import pronoun_reference
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import Guess, Line
from pipeline.talk.transcripts.write import check_output, write_transcript

COLUMNS = (
    *("line", "start", "end", "speaker", "text"),
    *("task", "pronoun", "predicted", "confidence", "label", "probabilities"),
)
_KEEP = "Name another file, or delete this one."


def predict_recording(
    model: Path,
    transcript: Path,
    details: Details,
    output: Path | None,
    all_lines: bool,
    min_confidence: float,
) -> tuple[list[Line], list[Guess]]:
    """The transcript's lines and the answers about them, which are also written to `output`."""
    if not 0 <= min_confidence <= 1:
        raise refuse("--min-confidence", f"it is {min_confidence:g}", "Give 0 to 1, such as 0.7.")
    recording = read_recording(transcript, details)
    if output:
        check_output(output, with_guesses=True)
        _check_is_no_input(output, (transcript, details.poses, details.anchors, details.aliases))
        _check_holds_no_corrections(output, recording.lines)
    guesses = Predictor(model, recording).guesses(all_lines, min_confidence)
    if output:
        write_transcript(output, recording.lines, guesses, details.video)
        left_open = sum(guess.predicted is None for guess in guesses)
        notice(f"Wrote {output}: {len(guesses) - left_open} answer(s), and {left_open} left open.")
    return recording.lines, guesses


def question_rows(lines: Sequence[Line], guesses: Iterable[Guess]) -> list[tuple[object, ...]]:
    """Under COLUMNS, which mean what they do in the CSV."""
    rows: list[tuple[object, ...]] = []
    for guess in guesses:
        line, span = lines[guess.line], guess.pronoun
        labels = {None: line.addressee} | {(r.start, r.end): r.name for r in line.referents}
        said = (guess.line + 1, line.start, line.end, line.speaker, line.text)
        asked = (guess.task, span and pronoun_reference(line.text, span))
        answered = (guess.predicted, guess.confidence, labels.get(span), dict(guess.probabilities))
        rows.append((*said, *asked, *answered))
    return rows


def review_recording(
    model: Path, source: Path, game: str | None, details: Details, output: Path, all_lines: bool
) -> None:
    """`source` is a transcript, or a corpus that has `game`."""
    check_page_name(output)
    recording = _recording_or_game(source, game, details)
    predictor = Predictor(model, recording)
    if recording.pose_source and not recording.bodies_are_named:
        notice("To see names and skeletons, give --players from left to right, or --anchors.")
    poses = predictor.poses()
    review = Review(
        game=recording.game,
        lines=recording.lines,
        utterances=recording.utterances,
        guesses=predictor.guesses(all_lines),
        poses=poses,
        video=recording.video,
        synthetic=recording.corpus.synthetic,
        trained_on=", ".join(sorted({card.trained_on.corpus for card in predictor.cards.values()})),
        caveats=predictor.caveats(),
    )
    write_review(output, review)


def _recording_or_game(source: Path, game: str | None, details: Details) -> Recording:
    if not source.is_dir():
        if game is not None:
            fix = "Give the corpus's folder, or leave out --game."
            raise refuse(source, "--game chooses from a corpus, and this is not a folder", fix)
        return read_recording(source, details)
    if details != Details():
        fix = "Leave out the options that describe a recording, or give the game's transcript."
        raise refuse(source, "a corpus has its own videos, rosters, anchors and offsets", fix)
    return read_corpus_game(source, game)


def _check_is_no_input(output: Path, inputs: Iterable[Path | None]) -> None:
    if output.exists() and any(path and output.samefile(path) for path in inputs):
        raise refuse(output, "this is an input, which would be lost", "Name another file.")


def _check_holds_no_corrections(output: Path, lines: Sequence[Line]) -> None:
    """Running the same command again must not undo an afternoon of labelling."""
    if not output.exists():
        return
    try:
        # The reader's remarks on unchecked predictions are of no use here.
        with redirect_stderr(io.StringIO()):
            earlier = read_transcript(output)
    except InputError:
        if b"predicted" not in output.read_bytes():
            return
        cause = "it holds predictions that someone has edited, and the edits would be lost"
        raise refuse(output, cause, _KEEP) from None
    if lost := _labels(earlier) - _labels(lines):
        cause = f"it holds {len(lost)} label(s) that the transcript lacks, which would be lost"
        raise refuse(output, cause, _KEEP)


def _labels(lines: Sequence[Line]) -> set[tuple[int, int | None, str]]:
    addressees = {(row, None, line.addressee) for row, line in enumerate(lines) if line.addressee}
    return addressees | {
        (row, each.start, each.name) for row, line in enumerate(lines) for each in line.referents
    }
