"""The work of `whom predict`: answers for a recording or a folder of them, and their files."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from models.core.folders import is_model, model_folder
from models.use.saved import SavedModel
from pipeline.base.errors import Fault, InputError, muted, notice, refuse
from pipeline.base.files import write_text
from pipeline.corpus.games import game_variables
from pipeline.inputs.recording import Details, Recording, read_recording
from pipeline.results.guard import Guard
from pipeline.talk.transcripts.answer_rows import Games, with_aliases, with_variables
from pipeline.talk.transcripts.types import Answer
from pipeline.talk.transcripts.write import (
    check_output,
    check_table_output,
    render_games,
    render_transcript,
    write_probabilities,
)

if TYPE_CHECKING:
    from pipeline.inputs.visual import StudyWork


@dataclass(frozen=True)
class Options:
    """What to ask, and which files to write."""

    all_lines: bool = False
    min_confidence: float = 0.0
    output: Path | None = None
    probabilities: Path | None = None
    pseudonyms: Path | None = None  # the key to them
    overwrite: bool = False


def predict_and_write(
    model: SavedModel,
    source: Path,
    details: Details,
    options: Options,
    study: "StudyWork | None" = None,
) -> tuple[Games, list[Fault]]:
    """The answers, and the faults of a folder's recordings that got none.

    `source` is a transcript or a recording, a folder of them, or a corpus.
    """
    _check_options(options, source)
    inputs = [model_folder(model.path), source, *details.files]
    if source.is_dir():
        from pipeline.inputs import recording_folder

        inputs += recording_folder.transcripts_in(source, details, options.pseudonyms)
    guard = Guard("predict", inputs, options.overwrite)
    probabilities_guard = Guard("predict --probabilities", inputs, options.overwrite)
    guard.check(options.output)
    probabilities_guard.check(options.probabilities)
    key = None
    if options.pseudonyms:
        from pipeline.results.pseudonyms import WORDS_STAY, Pseudonyms

        key = Pseudonyms(options.pseudonyms, options.output)

    faults: list[Fault] = []
    if source.is_dir():
        recordings = recording_folder.read_folder(
            source, details, faults, options.pseudonyms, study
        )
        answered = _answer_each(model, recordings, options, faults)
    else:
        recording = read_recording(source, details)
        if options.output:
            check_output(options.output, with_answers=True, lines=recording.lines)
        answered = [(recording, model.answer(recording, options.all_lines, options.min_confidence))]

    games, of_games = {}, cache(muted()(game_variables))  # the corpus has given the warnings
    for recording, answers in answered:
        name, lines, aliases = recording.game.name, recording.lines, recording.corpus.aliases
        table = recording.corpus.part_of(recording.game).root / "games.csv"
        if source.is_dir() and table.is_file():
            lines = with_variables(lines, of_games(table).get(name, {}))
        if key:
            name, lines, answers = key.of_answers(recording.game, aliases, lines, answers)
        else:
            lines = with_aliases(lines, recording.game, aliases)
        if recording.pose_source or recording.study:
            from models.use.attention import attention_in, with_attention_shares

            if attention := attention_in(recording, model)[0]:
                players = (key.of_game(recording.game) if key else recording.game).players
                lines = with_attention_shares(lines, players, recording, attention)
        games[name] = (lines := with_variables(lines, model.signature)), answers
    if key:
        key.save()
        notice(WORDS_STAY)
    if options.probabilities:
        with probabilities_guard.writing(options.probabilities):
            write_probabilities(options.probabilities, games)
    if output := options.output:
        if source.is_dir():
            text = render_games(output, games, len(faults))
        else:
            text = render_transcript(output, lines, answers, None if key else recording.video)
        with guard.writing(output):
            write_text(output, text)
        given = [each.predicted is not None for _, answers in answered for each in answers]
        notice(f"Wrote {output}: {sum(given)} answer(s), and {given.count(False)} left open.")
    return games, faults


def _answer_each(
    model: SavedModel, recordings: Sequence[Recording], options: Options, faults: list[Fault]
) -> list[tuple[Recording, list[Answer]]]:
    """A recording that cannot be answered is left out, and its faults are added to `faults`."""
    from pipeline.inputs.recording_folder import setting_aside

    for task in model.cards if recordings else ():
        model.load(task)  # now, so that a damaged model is not blamed on each recording
    answered = []
    for count, recording in enumerate(recordings, 1):
        notice(f"{recording.game.name} ({count} of {len(recordings)})")
        with setting_aside(faults, recording.game.name):
            answers = model.answer(recording, options.all_lines, options.min_confidence)
            answered.append((recording, answers))
    if not answered:
        raise InputError(*faults)
    return answered


def _check_options(options: Options, source: Path) -> None:
    if is_model(source):
        raise refuse(source, "this is a model", "Name a transcript after it.")
    if options.output and source.is_dir():
        check_table_output(options.output, "the answers about several games")
    elif options.output:
        check_output(options.output, with_answers=True)
    if not 0 <= options.min_confidence <= 1:
        cause = f"it is {options.min_confidence:g}"
        raise refuse("--min-confidence", cause, "Give 0 to 1, such as 0.7.")
    if options.probabilities:
        check_table_output(options.probabilities, "the probabilities")
    files = (options.output, options.probabilities, options.pseudonyms)
    outputs = [path.resolve() for path in files if path]
    if twice := next((path for path in outputs if outputs.count(path) > 1), None):
        raise refuse(twice, "this is named for two outputs", "Give each its own file.")
