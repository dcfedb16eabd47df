"""The work of `whom track`: the `pose` and `players` stages for a single recording."""

from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from pipeline.base.errors import refuse, warn
from pipeline.base.machine import load_machine
from pipeline.corpus.anchors import read_anchors
from pipeline.corpus.types import Game
from pipeline.people.players.buffer import buffered_poses
from pipeline.people.players.identify import identify
from pipeline.people.players.run import summarise
from pipeline.people.players.settings import PlayerSettings
from pipeline.people.players.table import GameSummary, Unnamed, write_named_poses
from pipeline.people.pose.results import is_results_file
from pipeline.people.pose.run import tracks_for
from pipeline.people.pose.settings import PoseSettings


def track_recording(
    source: Path,
    names: tuple[str, ...],
    output: Path,
    overlay: Path | None,
    anchors_file: Path | None,
    pose_fps: float | None,
    backend: Literal["builtin", "alphapose"],
    settings: PlayerSettings,
) -> GameSummary:
    _check_output(output, (".parquet", ".pq"), source)
    if overlay:
        _check_output(overlay, (".mp4", ".mov", ".mkv"), source)
    video = None if source.is_file() and is_results_file(source) else source
    pose = _pose_settings(backend, pose_fps if video else None)
    game = Game(Path(source.name.removesuffix(".gz")).stem, names)
    anchors = read_anchors(anchors_file, [game]) if anchors_file else ()

    tracks = tracks_for(source, len(names), pose, load_machine(), pose_fps)
    identities = identify(tracks, game, anchors)
    poses = buffered_poses(tracks, identities.player, game, settings.buffer)
    write_named_poses(output, poses, names)
    if overlay:
        # Matplotlib's font list takes a while to load.
        from pipeline.results.identities.overlay import write_overlay

        write_overlay(overlay, video, poses, Unnamed.among(tracks, identities.player), names)
    for doubt in identities.doubts:
        warn(doubt.text)
    return summarise(game, poses, identities)


def _check_output(path: Path, suffixes: tuple[str, ...], source: Path) -> None:
    """Before the long work, and so that a slip of the hand never replaces a recording."""
    if path.exists() and source.exists() and path.samefile(source):
        raise refuse(path, "this is the input, which would be lost", "Choose another name.")
    if path.is_dir() or path.suffix.lower() not in suffixes:
        cause = "this is a folder" if path.is_dir() else "the name does not match what is written"
        raise refuse(path, cause, f"Name a file that ends in {suffixes[0]}.")


def _pose_settings(backend: Literal["builtin", "alphapose"], fps: float | None) -> PoseSettings:
    if fps is None:
        return PoseSettings(backend=backend)
    try:
        return PoseSettings(backend=backend, fps=fps)
    except ValidationError as error:
        cause = f"{fps:g} is not a rate for a video ({error.errors()[0]['msg'].lower()})"
        raise refuse("--pose-fps", cause, "Give frames a second, such as 2.5.") from None
