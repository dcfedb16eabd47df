"""One source's poses as a unit of work: its fingerprint, how it is done, and its store entry."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pipeline.base.errors import InputError, refuse
from pipeline.base.files import content_hash, fingerprint, store_folder
from pipeline.base.machine import Machine
from pipeline.corpus.scan.media import Media
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.tracks import TRACKS, Tracks, read_origin
from pipeline.people.pose.versions import (
    KEPT_VERSIONS,
    METHOD_VERSIONS,
    method_key,
    version_1_was_right,
)

Report = Callable[[float], None]  # is told the share of a job that is done
Origin = dict[str, Any]  # what a table was made from


@dataclass(frozen=True)
class Job:
    media: Media
    source: Path | None  # None where the file is not on this machine
    settings: PoseSettings
    machine: Machine
    weights: str | None = None  # of AlphaPose's config and checkpoint, where it is installed
    # Those of the process that hands the job out, which a worker on a cluster may not share.
    versions: dict[str, int] = field(default_factory=METHOD_VERSIONS.copy, compare=False)

    @property
    def method(self) -> str:
        return "results" if self.media.kind == "poses" else self.settings.backend

    @property
    def fingerprint(self) -> str:
        """Every machine can work this out, with or without the source and AlphaPose."""
        return self._fingerprint_at(self.versions[self.method])

    def _fingerprint_at(self, number: int) -> str:
        rate = self.media.pose_fps if self.method == "results" else self.settings.fps
        players = self.media.players if self.method == "builtin" else None
        version = method_key(number)
        return fingerprint(self.method, self.media.hash, rate and float(rate), players, version)

    @property
    def entry(self) -> Path:
        return store_folder("pose") / fingerprint(self.fingerprint, self.weights) / "tracks.parquet"

    def is_met_by(self, table: Path) -> bool:
        """Whether the table is whole and has this job's keypoints, with or without appearance."""
        try:
            origin = read_origin(table)
            if not self._accepts(origin.get("fingerprint")):
                return False
            TRACKS.read(table)
        except (InputError, OSError, ValueError):
            return False
        if origin["without_slow_detector"] and self.source:
            from pipeline.people.pose.builtin.model_files import detr_file

            return detr_file(self.machine.pose_models) is None
        return self.weights in (None, origin["weights"])

    def _accepts(self, stored: str | None) -> bool:
        number = self.versions[self.method]
        kept = KEPT_VERSIONS.get((self.method, number), ())
        if 1 in kept and stored == self._fingerprint_at(1):
            return self.source is None or version_1_was_right(self.source, self.media.hash)
        return stored in [self._fingerprint_at(each) for each in (number, *kept)]

    def compute(
        self, threads: int, report: Report, scratch_parent: Path | None = None
    ) -> tuple[Tracks, Origin]:
        """Every kind of worker runs this."""
        source, degraded = check_source(self.source, self.media.game, self.media.hash), False
        if self.versions[self.method] != METHOD_VERSIONS[self.method]:
            fix = "Install one version of whom on every node."
            raise refuse(source, "its worker has another version of the pose method", fix)
        fps, machine = self.settings.fps, self.machine
        if self.method == "results":
            from pipeline.people.pose.results import read_results

            tracks = read_results(source, _pose_fps(source, self.media.pose_fps))
        elif self.method == "alphapose":
            from pipeline.people.pose.alphapose import run_alphapose

            with TemporaryDirectory(dir=scratch_parent) as scratch:
                tracks = run_alphapose(source, fps, machine, Path(scratch), report)
        else:
            from pipeline.people.pose.builtin.video import track_video

            tracks, degraded = track_video(
                source, self.media.players, fps, machine.pose_models, threads, report
            )
        origin = {
            "fingerprint": self.fingerprint,
            "weights": self.weights,
            "without_slow_detector": degraded,
        }
        return tracks, origin


def check_source(source: Path | None, game: str, listed_hash: str) -> Path:
    if source is None or not source.is_file():
        fix = "Check the path. On a Ray cluster, every node must see the file at this path."
        raise refuse(source or game, "there is no such file", fix)
    if content_hash(source) != listed_hash:
        fix = "Wait until it is copied in full, and run the whole command again."
        raise refuse(source, "the file has changed since it was listed", fix)
    return source


def _pose_fps(source: Path, fps: float | None) -> float:
    fix = "Give its frames a second as pose_fps in games.csv, or as --pose-fps."
    if fps is None:
        raise refuse(source, "a results file does not state its frame rate", fix)
    if not 0 < fps <= 1000:
        raise refuse(source, f"{fps:g} is not a frame rate", fix)
    return fps
