"""The work of `whom review`."""

from collections.abc import Sequence
from pathlib import Path

from models.core.folders import model_folder
from models.use.attention import attention_in, with_attention_shares
from models.use.saved import SavedModel
from pipeline.base.errors import notice, refuse
from pipeline.inputs.recording import Details, Recording, read_recording
from pipeline.inputs.recording_corpus import read_corpus_game
from pipeline.inputs.recording_folder import check_no_details
from pipeline.inputs.visual import StudyWork, find_poses
from pipeline.results.guard import Guard
from pipeline.results.identities.view import recording_view
from pipeline.results.review.content import Review
from pipeline.results.review.page import check_page_name, write_review
from pipeline.results.spot_check import read_sample
from pipeline.talk.speech.sound import check_sound
from pipeline.talk.speech.store import sound_files
from pipeline.talk.transcripts.answer_rows import with_variables
from pipeline.talk.transcripts.corrections import saved_copy
from pipeline.talk.transcripts.timing import check_has_times


def review_recording(
    model: SavedModel,
    source: Path,
    game: str | None,
    details: Details,
    output: Path,
    all_lines: bool,
    study: StudyWork | None = None,
    sample: Path | None = None,
    overwrite: bool = False,
    sound: Sequence[Path] = (),
) -> None:
    """`source` is a transcript, a recording, or a corpus that has `game`."""
    check_page_name(output)
    inputs = [model_folder(model.path), source, *details.files, sample, *sound]
    guard = Guard("review", inputs, overwrite)
    guard.check(output)
    if sample:
        read_sample(sample)  # so that a bad one is refused before the long work
    recording = _recording_or_game(source, game, details, study)
    sound = _sound_to_play(sound, source, recording)
    caveats, players = model.check(recording), None
    if recording.bodies_are_named:
        # These are the poses that the model sees or, if it reads text alone, would have seen.
        card = max(model.cards.values(), key=lambda card: card.uses_poses)
        found = find_poses([recording], card.data, recording.rules_with(card.rules), model.machine)
        players = found.get(recording.game.name)
    elif recording.pose_source:
        notice("To see names and skeletons, give --players from left to right, or --anchors.")
    if players and players.grave_doubts:
        notice("To settle who is who with a click, open the page's view “Who is who”.")
    lines = with_variables(recording.lines, model.signature)
    attention, of_heads = attention_in(recording, model) if players else (None, [])
    if attention:
        lines = with_attention_shares(lines, recording.game.players, recording, attention)
    review = Review(
        game=recording.game,
        lines=lines,
        attention=attention,
        utterances=recording.utterances,
        answers=model.answer(recording, all_lines),
        poses=players.poses if players else None,
        video=recording.video,
        sound=sound,
        who=recording_view(players, recording.video) if players else None,
        synthetic=recording.corpus.synthetic,
        trained_on=", ".join(
            sorted({name for card in model.cards.values() for name in card.trained_on.corpora})
        ),
        caveats=[*caveats, *of_heads, *(players.grave_doubts if players else ())],
        sample=sample,
        aliases=recording.corpus.aliases,
        saved=None if source.is_dir() else saved_copy(source),
    )
    with guard.writing(output):
        write_review(output, review)


def _sound_to_play(given: Sequence[Path], source: Path, recording: Recording) -> Sequence[Path]:
    """The files of --sound, or else the transcribed ones, which an offset would put out of step."""
    if not given:
        in_corpus = recording.corpus.recordings.get(recording.game.name)
        return () if recording.game.offset else [in_corpus] if in_corpus else recording.sound
    if recording.video:
        raise refuse("--sound", "the page plays the video's own sound", "Leave one of them out.")
    check_has_times(source, recording.lines, given[0])
    files = sound_files(given, "auto")
    for file in files:
        check_sound(file)
    return files


def _recording_or_game(
    source: Path, game: str | None, details: Details, study: StudyWork | None
) -> Recording:
    if not source.is_dir():
        if game is not None:
            fix = "Give the corpus's folder, or leave out --game."
            raise refuse(source, "--game chooses from a corpus, and this is not a folder", fix)
        return read_recording(source, details)
    check_no_details(source, details)
    return read_corpus_game(source, game, study)
