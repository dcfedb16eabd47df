"""The steps of reading a recording that concern its sound, video or pose file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.base.errors import InputError, refuse, warn
from pipeline.base.machine import load_machine
from pipeline.base.video.frames import probe
from pipeline.corpus.folders import is_recording
from pipeline.corpus.types import Alias, Game
from pipeline.inputs.recording import Details
from pipeline.people.pose.results import is_results_file
from pipeline.talk.speech.naming import unnamed_voices, with_roster_names
from pipeline.talk.speech.run import check_no_offset
from pipeline.talk.speech.settings import SpeechSettings
from pipeline.talk.speech.sound import has_pictures
from pipeline.talk.speech.store import sound_files, transcript_for
from pipeline.talk.transcripts.types import Line


def transcribe(
    source: Path, details: Details, players: Sequence[str] | None
) -> tuple[Path, list[Path]]:
    """The stored transcript, and the files that it was made from."""
    if source == details.video:
        check_no_offset(source, details.offset)
    for file in details.files:  # before the long work
        if not file.is_file():
            raise refuse(file, "there is no such file", "Check the path.")
    speakers = len(players) if players and details.speakers is None else details.speakers
    choices = {"language": details.language, "microphones": details.microphones}
    settings = SpeechSettings().model_copy(update=choices)
    given = [source, *details.other_microphones]
    transcript = transcript_for(given, speakers, settings, load_machine())
    return transcript, sound_files(given, details.microphones)


def named_lines(
    source: Path | str, lines: list[Line], game: Game, aliases: Sequence[Alias]
) -> list[Line]:
    """Transcribed lines under the roster's names. At least one voice must be a player's."""
    named = with_roster_names(lines, game, aliases)
    if fault := unnamed_voices(source, lines, game, aliases):
        if not any(line.speaker in game.players for line in named):
            raise InputError(fault)
        warn(fault)
    return named


def checked_details(source: Path, details: Details) -> Details:
    """With `source` as the video, if it is one and no other was given."""
    if is_recording(source) and details.video is None and has_pictures(source):
        details = replace(details, video=source)
    if details.video and is_results_file(details.video):
        raise refuse(details.video, "this is a pose file", "Give it as --poses, with --pose-fps.")
    if details.poses and not (details.poses.is_file() and is_results_file(details.poses)):
        fix = "Give AlphaPose's results, as .json or .json.gz."
        raise refuse(details.poses, "there is no such pose file", fix)
    if details.poses and not (details.pose_fps and 0 < details.pose_fps <= 1000):
        cause = "a pose file does not say how many frames a second it has"
        raise refuse(details.poses, cause, "Give that with --pose-fps, above 0 and up to 1000.")
    if details.pose_fps is not None and not details.poses:
        fix = "Leave it out: a video is read at the model's own rate."
        raise refuse("--pose-fps", "it describes a pose file, and none was given", fix)
    if details.anchors and not (details.video or details.poses):
        raise refuse(details.anchors, "anchors point into a picture", "Add --video or --poses.")
    return details


def check_overlap(video: Path, lines: list[Line], offset: float) -> None:
    duration = probe(video).duration
    if not any(0 <= line.start + offset <= duration for line in lines):
        cause = f"no line starts within its {duration:.1f} s; the first is at {lines[0].start:g} s"
        fix = "Give --offset, the seconds to add to transcript times to get video times."
        raise refuse(video, cause, fix)
