"""The work of `whom predict`: answers for a recording or a folder of them, and their files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from models.core.folders import is_model, model_folder
from models.use.prediction import Predictor
from models.use.saved import SavedModel
from pipeline.base.errors import Fault, InputError, notice, refuse
from pipeline.base.files import write_text
from pipeline.corpus.read import is_corpus
from pipeline.inputs.prepare import StudyWork, speech_of
from pipeline.inputs.recording import Details, Recording, read_recording
from pipeline.inputs.recording_folder import recordings_in, transcripts_in
from pipeline.results.answers.questions import check_probabilities_name, write_probabilities
from pipeline.results.guard import Guard
from pipeline.results.pseudonyms import WORDS_STAY, Pseudonyms
from pipeline.talk.transcripts.types import Guess, Line
from pipeline.talk.transcripts.write import (
    Games,
    check_games_output,
    check_output,
    render_games,
    render_transcript,
)


@dataclass(frozen=True)
class Options:
    """What to ask, and which files to write."""

    all_lines: bool = False
    min_confidence: float = 0.0
    output: Path | None = None
    probabilities: Path | None = None
    pseudonyms: Path | None = None  # the key to them
    overwrite: bool = False


@dataclass(frozen=True)
class Predictions:
    games: Games
    is_folder: bool
    video: Path | None = None
    faults: tuple[Fault, ...] = ()  # of a folder's recordings that got no answers

    def render(self, path: Path) -> str:
        """In the format that the suffix names."""
        if self.is_folder:
            return render_games(path, self.games)
        ((lines, guesses),) = self.games.values()
        return render_transcript(path, lines, guesses, self.video)


def predict_and_write(
    model: Path, source: Path, details: Details, options: Options, study: StudyWork | None = None
) -> Predictions:
    """`source` is a transcript or a recording, a folder of them, or a corpus."""
    _check_options(options)
    if is_model(source):
        raise refuse(source, "this is a model", "Name a transcript after it.")
    is_folder, inputs = source.is_dir(), [model_folder(model), source, *details.files]
    if is_folder and not is_corpus(source):
        inputs += transcripts_in(source, details, options.pseudonyms)
    if options.output and is_folder:
        check_games_output(options.output)
    elif options.output:
        check_output(options.output, with_guesses=True)
    guard = Guard("predict", inputs, options.overwrite)
    probabilities_guard = Guard("predict --probabilities", inputs, options.overwrite)
    guard.check(options.output)
    probabilities_guard.check(options.probabilities)
    key = Pseudonyms(options.pseudonyms, options.output) if options.pseudonyms else None
    job = _Job(SavedModel(model), options, key, study)
    predictions = job.folder(source, details) if is_folder else job.recording(source, details)
    if key:
        key.save()
        notice(WORDS_STAY)
    if options.probabilities:
        with probabilities_guard.writing(options.probabilities):
            write_probabilities(options.probabilities, predictions.games)
    if options.output:
        with guard.writing(options.output):
            write_text(options.output, predictions.render(options.output))
        guesses = [guess for _, guesses in predictions.games.values() for guess in guesses]
        left_open = sum(guess.predicted is None for guess in guesses)
        given = len(guesses) - left_open
        notice(f"Wrote {options.output}: {given} answer(s), and {left_open} left open.")
    return predictions


def _check_options(options: Options) -> None:
    if not 0 <= options.min_confidence <= 1:
        cause = f"it is {options.min_confidence:g}"
        raise refuse("--min-confidence", cause, "Give 0 to 1, such as 0.7.")
    if options.probabilities:
        check_probabilities_name(options.probabilities)
    files = (options.output, options.probabilities, options.pseudonyms)
    outputs = [path.resolve() for path in files if path]
    if twice := next((path for path in outputs if outputs.count(path) > 1), None):
        raise refuse(twice, "this is named for two outputs", "Give each its own file.")


@dataclass(frozen=True)
class _Job:
    model: SavedModel
    options: Options
    key: Pseudonyms | None
    study: StudyWork | None

    def recording(self, transcript: Path, details: Details) -> Predictions:
        recording = read_recording(transcript, details)
        if output := self.options.output:
            check_output(output, with_guesses=True, lines=recording.lines)
        name, lines, guesses = self._as_written(recording, self._guesses(recording))
        video = None if self.key else recording.video
        return Predictions({name: (lines, guesses)}, is_folder=False, video=video)

    def folder(self, folder: Path, details: Details) -> Predictions:
        """A bad recording is left out, with its faults."""
        faults: list[Fault] = []
        recordings = []
        readers = recordings_in(
            folder, details, faults, self.options.pseudonyms, speech_of(self.study)
        )
        for name, read in readers.items():
            with _setting_aside(faults, name):
                recordings.append(read())
        if recordings:
            self.model.load_all()  # here, since a fault of the model's is no one recording's
        games = {}
        for count, recording in enumerate(recordings, 1):
            notice(f"{recording.game.name} ({count} of {len(recordings)})")
            with _setting_aside(faults, recording.game.name):
                name, lines, guesses = self._as_written(recording, self._guesses(recording))
                games[name] = lines, guesses
        if not games:
            raise InputError(*faults)
        return Predictions(games, is_folder=True, faults=tuple(faults))

    def _guesses(self, recording: Recording) -> list[Guess]:
        predictor = Predictor(self.model, recording, self.study)
        return predictor.guesses(self.options.all_lines, self.options.min_confidence)

    def _as_written(
        self, recording: Recording, guesses: Sequence[Guess]
    ) -> tuple[str, Sequence[Line], Sequence[Guess]]:
        """The game's name, lines and guesses, under pseudonyms where those are asked for."""
        game, lines = recording.game, recording.lines
        if self.key:
            return self.key.of_answers(game, recording.corpus.aliases, lines, guesses)
        return game.name, lines, guesses


@contextmanager
def _setting_aside(faults: list[Fault], game: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        faults += error.faults
    except OSError as error:
        fix = "Check the path and its permissions."
        faults.append(Fault(error.filename or game, str(error.strerror or error), fix))
