"""From videos and results files to `Tracks`, doing only the work that the store lacks."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from pipeline.base.earlier import EarlierFiles, drop_other_files, how_to_get, keep_in_store
from pipeline.base.errors import Fault, InputError, notice, raise_if_any, warn
from pipeline.base.files import copy_file
from pipeline.base.machine import Machine
from pipeline.corpus.scan.media import Media
from pipeline.people.pose.alphapose_install import weights_fingerprint
from pipeline.people.pose.appearance_job import (
    AppearanceJob,
    appearance_entry,
    drop_appearance,
    has_wanted_appearance,
    wanted_appearance,
)
from pipeline.people.pose.dispatch import run_jobs
from pipeline.people.pose.job import Job
from pipeline.people.pose.results import emptiness_fault
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.tracks import TRACKS, read_origin

_RUN_AGAIN = "`dvc repro -f -s pose`"


def fill_pose_folder(
    media: Sequence[Media],
    sources: Mapping[str, Path],
    folder: Path,
    settings: PoseSettings,
    machine: Machine,
    videos: Mapping[str, Path] | None = None,
) -> None:
    """Make `folder` hold `<game>.parquet` for just these games.

    `sources` has the pose files and videos at hand, and `videos` those that lie beside pose files.
    """
    jobs = _jobs(media, sources, settings, machine)
    tables = {job: folder / f"{job.media.game}.parquet" for job in jobs}
    drop_other_files(folder, "pose", ".parquet", tables.values())
    earlier = EarlierFiles("pose", ".parquet", lambda table: read_origin(table)["fingerprint"])
    faults: list[Fault] = []
    ready = []
    for job, failures in _fill_keypoints(tables, earlier, machine):
        if not failures and (fault := _too_empty(job, tables[job])):
            tables[job].unlink()
            failures = (fault,)
        faults += failures
        if not failures:
            video = job.source if job.media.kind == "video" else (videos or {}).get(job.media.game)
            ready.append(AppearanceJob(job, tables[job].absolute(), video and video.absolute()))
    faults += _fill_appearance(ready, earlier, machine)
    for done in ready:
        _warn_if_degraded(done)
    raise_if_any(dict.fromkeys(faults))


def _jobs(
    media: Sequence[Media], sources: Mapping[str, Path], settings: PoseSettings, machine: Machine
) -> list[Job]:
    weights = weights_fingerprint(machine) if settings.backend == "alphapose" else None
    return [
        Job(
            entry,
            sources[entry.game].absolute() if entry.game in sources else None,
            settings,
            machine,
            weights if entry.kind == "video" else None,
        )
        for entry in media
    ]


def _fill_keypoints(
    tables: Mapping[Job, Path], earlier: EarlierFiles, machine: Machine
) -> Iterator[tuple[Job, tuple[Fault, ...]]]:
    """Each job with its faults, once its table has the right keypoints or cannot get them."""
    pending: dict[Path, list[Job]] = {}  # games with the same file are worked out once
    for job, table in tables.items():
        if job.is_met_by(table):
            yield job, ()
            continue
        if table.exists():
            keep_in_store(table, "pose")
        places = chain((appearance_entry(job), job.entry), earlier.with_key(job.fingerprint))
        if stored := next(filter(job.is_met_by, places), None):
            copy_file(stored, table)
            yield job, ()
        elif job.source is None:
            yield job, (_no_source(job, table),)
        else:
            pending.setdefault(job.entry, []).append(job)
    notice(f"pose: {len(pending)} of {len(tables)} to process")
    for done, failures in run_jobs([same[0] for same in pending.values()], machine):
        for job in pending[done.entry]:
            if not failures:
                copy_file(job.entry, tables[job])
            yield job, failures


def _fill_appearance(
    jobs: Sequence[AppearanceJob], earlier: EarlierFiles, machine: Machine
) -> list[Fault]:
    """A table whose video is on another machine stays as it is."""
    pending: dict[Path, list[AppearanceJob]] = {}
    for job in jobs:
        if has_wanted_appearance(job.poses, job.table):
            continue
        places = chain([job.entry], earlier.with_key(job.poses.fingerprint))
        if wanted_appearance(job.poses) is None:
            drop_appearance(job.table)
        elif stored := next(filter(job.is_met_by, places), None):
            copy_file(stored, job.table)
        elif job.source:
            pending.setdefault(job.entry, []).append(job)
    faults: list[Fault] = []
    for done, failures in run_jobs([same[0] for same in pending.values()], machine):
        faults += failures
        for job in () if failures else pending[done.entry]:
            copy_file(job.entry, job.table)
    return faults


def _too_empty(job: Job, table: Path) -> Fault | None:
    if job.method != "results":
        return None
    facts, step = TRACKS.facts(table), TRACKS.read(table, ["step"])["step"].to_numpy()
    source = job.source or job.media.game
    return emptiness_fault(source, step, facts["steps"], facts["fps"], job.media.players)


def _warn_if_degraded(job: AppearanceJob) -> None:
    origin, place = read_origin(job.table), job.source or job.media.game
    by_seat = "players are told apart by seat and size alone"
    if origin["without_slow_detector"]:
        cause = "the person detector could not be downloaded, so people facing away may be missed"
        fix = f"Run again with access to huggingface.co ({_RUN_AGAIN}); see docs/pose.md."
        warn(Fault(place, cause, fix))
    if job.source is None and not has_wanted_appearance(job.poses, job.table):
        effect = "its colours are out of date" if origin.get("appearance") else by_seat
        cause = f"its poses are kept, but its video is not on this machine, so {effect}"
        warn(Fault(place, cause, f"Run {_RUN_AGAIN} where the video is, and pull the result."))
    elif unfit := origin.get("unfit_video"):
        warn(Fault(place, f"{unfit[0]}, so it gives no colours and {by_seat}", unfit[1]))


def _no_source(job: Job, table: Path) -> Fault:
    kind = "video" if job.media.kind == "video" else "pose file"
    elsewhere, state = f"its {kind} is not on this machine", "missing"
    if table.exists():
        try:
            TRACKS.read(table)
        except InputError as error:
            cause = f"{error.faults[0].cause}, and {elsewhere}"
            return Fault(table, cause, f"Put the {kind} back, or `dvc pull --force` the poses.")
        state = "from other pose settings or weights, or another method, file or number of players"
    fix = how_to_get("pose", kind, outdated=table.exists())
    return Fault(job.media.game, f"its poses are {state}, and {elsewhere}", fix)
