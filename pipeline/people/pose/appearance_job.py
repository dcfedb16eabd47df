"""Adding appearance to stored poses, as a unit of work. The poses are never found again for it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.base.errors import InputError, raise_if_any
from pipeline.base.files import fingerprint, store_folder
from pipeline.corpus.scan.media import Media
from pipeline.people.pose.job import Job, Origin, Report, check_source
from pipeline.people.pose.tracks import Tracks, read_origin, read_tracks, write_tracks


def wanted_appearance(job: Job) -> dict[str, Any] | None:
    """What a job's table must get its appearance from, if its back end gives none."""
    video = {"results": job.media.video_hash, "alphapose": job.media.hash}.get(job.method)
    return {"video": video, "version": job.versions["appearance"]} if video else None


def has_wanted_appearance(job: Job, table: Path) -> bool:
    return read_origin(table).get("appearance") == wanted_appearance(job)


def drop_appearance(table: Path) -> None:
    """For a pose file whose video is no longer listed."""
    tracks, origin = _without_appearance(table)
    write_tracks(table, replace(tracks, size=None), origin)


def _without_appearance(table: Path) -> tuple[Tracks, Origin]:
    """The table as it was before a video was used, with the pose file's own coordinates."""
    tracks, origin = replace(read_tracks(table), appearance=None, cuts=()), read_origin(table)
    origin.pop("appearance", None)
    origin.pop("unfit_video", None)
    if to_upright := origin.pop("to_upright", None):
        tracks = tracks.mapped(np.linalg.inv(to_upright))
    return tracks, origin


@dataclass(frozen=True)
class AppearanceJob:
    poses: Job
    table: Path  # holds the result of `poses`
    source: Path | None  # the video; None where it is not on this machine

    method = "appearance"

    @property
    def media(self) -> Media:
        return self.poses.media

    @property
    def entry(self) -> Path:
        return appearance_entry(self.poses)

    def is_met_by(self, table: Path) -> bool:
        return self.poses.is_met_by(table) and has_wanted_appearance(self.poses, table)

    def compute(
        self, threads: int, report: Report, scratch_parent: Path | None = None
    ) -> tuple[Tracks, Origin]:
        """A video that is damaged or does not fit gives no appearance, and the origin says why."""
        from pipeline.base.video.timeline import read_timeline
        from pipeline.people.pose import video_fit
        from pipeline.people.pose.video_appearance import with_appearance

        wanted = wanted_appearance(self.poses)
        assert wanted is not None
        video = check_source(self.source, self.media.game, wanted["video"])
        tracks, origin = _without_appearance(self.table)
        origin |= {"appearance": wanted, "unfit_video": None}
        wrong_rate = []
        try:
            if self.poses.method == "results":
                tracks, timeline = replace(tracks, size=None), read_timeline(video)
                wrong_rate = video_fit.rate_faults(tracks, video, timeline)
                if (to_upright := video_fit.map_to_upright(tracks, video, timeline)) is not None:
                    tracks, origin["to_upright"] = tracks.mapped(to_upright), to_upright.tolist()
            if not wrong_rate:
                tracks = with_appearance(tracks, video, threads, report)
        except InputError as error:
            origin["unfit_video"] = [error.faults[0].cause, error.faults[0].fix]
        raise_if_any(wrong_rate)
        return tracks, origin


def appearance_entry(job: Job) -> Path:
    key = fingerprint(job.fingerprint, job.weights, wanted_appearance(job))
    return store_folder("pose") / key / "tracks.parquet"
