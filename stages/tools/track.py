"""The work of `whom track`: the `pose`, `lips` and `players` stages, on a corpus of one game."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from pipeline.base.errors import refuse
from pipeline.base.machine import load_machine
from pipeline.corpus.anchors import read_anchors
from pipeline.corpus.types import Corpus, Game
from pipeline.inputs.recording import Recording
from pipeline.inputs.settings import DataSettings
from pipeline.inputs.visual import find_poses
from pipeline.people.players.settings import PlayerSettings
from pipeline.people.players.table import GameSummary, write_named_poses
from pipeline.people.pose.results import is_results_file
from pipeline.people.pose.settings import PoseSettings
from pipeline.results.guard import Guard
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.timing import check_has_times


def track_recording(
    source: Path,
    names: tuple[str, ...],
    output: Path,
    overlay: Path | None,
    anchors_file: Path | None,
    pose_fps: float | None,
    backend: Literal["builtin", "alphapose"],
    settings: PlayerSettings,
    video: Path | None = None,
    transcript: Path | None = None,
    overwrite: bool = False,
) -> GameSummary:
    """`source` is a video, or a pose file that was made from `video`.

    With a `transcript`, lips check the order of `names`.
    """
    guard = Guard("track", [source, video, anchors_file, transcript], overwrite)
    guard.check(output, overlay)
    _check_suffix(output, (".parquet", ".pq"))
    if overlay:
        _check_suffix(overlay, (".mp4", ".mov", ".mkv"))
    corpus = _corpus_of(source, video, names, pose_fps)
    pose = _pose_settings(backend, None if corpus.poses else pose_fps)
    anchors = read_anchors(anchors_file, corpus.games) if anchors_file else ()
    lines = read_transcript(transcript) if transcript else []
    check_has_times(transcript or source, lines, source)
    utterances = anonymise(lines, corpus.games[0], (), transcript or source)
    recording = Recording(replace(corpus, anchors=anchors), lines, utterances)

    data = DataSettings(pose=pose, players=settings)
    (players,) = find_poses([recording], data, "whom", load_machine()).values()
    with guard.writing(output):
        write_named_poses(output, players.poses, names)
    if overlay:
        # Matplotlib's font list takes a while to load.
        from pipeline.results.identities.overlay import write_overlay

        background = recording.video if players.frame_size else None
        with guard.writing(overlay):
            write_overlay(overlay, background, players.poses, players.unnamed, names)
    return players.summary


def _corpus_of(
    source: Path, video: Path | None, names: tuple[str, ...], pose_fps: float | None
) -> Corpus:
    for file in filter(None, (source, video)):
        if not file.is_file():
            raise refuse(file, "there is no such file", "Give a video or AlphaPose's results.")
    if video and (is_results_file(video) or not is_results_file(source)):
        fix = "Give the pose file first, and the video that it was made from as --video."
        raise refuse("--video", "it is for the video that goes with a pose file", fix)
    name = Path(source.name.removesuffix(".gz")).stem
    if not is_results_file(source):
        return Corpus(source.parent, (Game(name, names),), {}, videos={name: source}, poses={})
    game, videos = Game(name, names, pose_fps=pose_fps), {name: video} if video else {}
    return Corpus(source.parent, (game,), {}, videos=videos, poses={name: source})


def _check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        cause = "the name does not match what is written"
        raise refuse(path, cause, f"Name a file that ends in {suffixes[0]}.")


def _pose_settings(backend: Literal["builtin", "alphapose"], fps: float | None) -> PoseSettings:
    if fps is None:
        return PoseSettings(backend=backend)
    try:
        return PoseSettings(backend=backend, fps=fps)
    except ValidationError as error:
        cause = f"{fps:g} is not a rate for a video ({error.errors()[0]['msg'].lower()})"
        raise refuse("--pose-fps", cause, "Give frames a second, such as 2.5.") from None
