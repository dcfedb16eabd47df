"""The `pose` stage on one file, for tests and benchmarks."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.base.files import content_hash
from pipeline.base.machine import Machine
from pipeline.corpus.scan.media import Media
from pipeline.people.pose.results import is_results_file
from pipeline.people.pose.run import fill_pose_folder
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.tracks import Tracks, read_tracks


def tracks_for(
    source: Path,
    players: int,
    settings: PoseSettings,
    machine: Machine,
    pose_fps: float | None = None,
    video: Path | None = None,
) -> Tracks:
    """The people in one video, or in one results file of `pose_fps` frames a second.

    `video` is the one that a results file was made from.
    """
    media = Media("game", "video", content_hash(source), None, players)
    if is_results_file(source):
        video_hash = content_hash(video) if video else None
        media = replace(media, kind="poses", pose_fps=pose_fps, video_hash=video_hash)
    with TemporaryDirectory() as folder:
        videos = {"game": video} if video else {}
        fill_pose_folder([media], {"game": source}, Path(folder), settings, machine, videos)
        return read_tracks(Path(folder, "game.parquet"))
