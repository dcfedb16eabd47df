"""From videos and results files to `Tracks`, doing only the work that the store lacks."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pipeline.base.errors import Fault, notice, raise_if_any, refuse, warn
from pipeline.base.files import atomic_file, content_hash, remove_partial_files
from pipeline.base.machine import Machine
from pipeline.base.progress import progress_bars
from pipeline.corpus.scan.media import Media
from pipeline.people.pose.alphapose import check_install, weights_fingerprint
from pipeline.people.pose.builtin.model_files import model_folder
from pipeline.people.pose.cluster import run_on_ray
from pipeline.people.pose.job import Job
from pipeline.people.pose.results import is_results_file
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.table import read_origin, read_tracks
from pipeline.people.pose.tracks import Tracks
from pipeline.people.pose.workers import Outcome, ReportJob, run_locally

_SMALL = 2**22  # bytes of results that are read sooner than a worker starts


def tracks_for(
    source: Path,
    players: int,
    settings: PoseSettings,
    machine: Machine,
    pose_fps: float | None = None,
) -> Tracks:
    """The people in one video, or in one results file of `pose_fps` frames a second."""
    if not source.is_file():
        raise refuse(source, "there is no such file", "Give a video or AlphaPose's results.")
    digest = content_hash(source)
    if is_results_file(source):
        media = Media(source.name, "poses", digest, pose_fps, players)
    else:
        media = Media(source.name, "video", digest, None, players)
    (job,) = _jobs([media], {media.game: source}, settings, machine)
    if not job.is_met_by(job.entry):
        raise_if_any(fault for _, faults in _do([job], machine) for fault in faults)
    _warn_if_degraded(job, job.entry)
    return read_tracks(job.entry)


def fill_pose_folder(
    media: Sequence[Media],
    sources: Mapping[str, Path],
    folder: Path,
    settings: PoseSettings,
    machine: Machine,
) -> None:
    """Make `folder` hold `<game>.parquet` for just these games. `sources` has the files at hand."""
    folder.mkdir(parents=True, exist_ok=True)
    remove_partial_files(folder)
    jobs = _jobs(media, sources, settings, machine)
    tables = {job: folder / f"{job.media.game}.parquet" for job in jobs}
    for dropped in set(folder.glob("*.parquet")) - set(tables.values()):
        dropped.unlink()
    faults: list[Fault] = []
    pending: dict[Path, list[Job]] = {}  # games with the same file are worked out once
    for job, table in tables.items():
        if job.is_met_by(table):
            _warn_if_degraded(job, table)
        elif job.is_met_by(job.entry):
            _deliver(job, table)
        elif job.source is None:
            faults.append(_no_source(job, table))
        else:
            pending.setdefault(job.entry, []).append(job)
    notice(f"pose: {len(pending)} of {len(jobs)} to process")
    for done, failures in _do([same[0] for same in pending.values()], machine):
        faults += failures
        for job in () if failures else pending[done.entry]:
            _deliver(job, tables[job])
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


def _do(jobs: list[Job], machine: Machine) -> Iterator[tuple[Job, tuple[Fault, ...]]]:
    """Each job as it finishes, with its faults."""
    for method in sorted({job.method for job in jobs}, reverse=True):
        # The largest go first, so that no core is left alone with one at the end.
        batch = sorted((job for job in jobs if job.method == method), key=_size, reverse=True)
        if method == "alphapose":
            check_install(machine)
        elif method == "builtin" and not machine.ray_address:
            model_folder(machine.pose_models)
        yield from _with_progress(batch, machine)


def _with_progress(jobs: list[Job], machine: Machine) -> Iterator[tuple[Job, tuple[Fault, ...]]]:
    sizes = [_size(job) for job in jobs]
    shares, total = [0.0] * len(jobs), sum(sizes)
    with progress_bars() as bars:
        bar = bars.add_task("pose", total=100)

        def report(index: int, share: float) -> None:
            bars.advance(bar, 100 * (share - shares[index]) * sizes[index] / total)
            shares[index] = share

        for count, (index, faults) in enumerate(_dispatch(jobs, machine, report), 1):
            report(index, 1)
            bars.update(bar, description=f"pose: {count} of {len(jobs)} files")
            yield jobs[index], faults
        bars.update(bar, completed=100)


def _dispatch(jobs: list[Job], machine: Machine, report: ReportJob) -> Iterator[Outcome]:
    method = jobs[0].method
    if method != "results" and machine.ray_address:
        return run_on_ray(jobs, machine.ray_address)
    # AlphaPose spreads one video over its GPUs and cores by itself.
    alone = method == "alphapose" or (method == "results" and sum(map(_size, jobs)) < _SMALL)
    return run_locally(jobs, 1 if alone else machine.workers, report)


def _size(job: Job) -> int:
    return max(1, job.source.stat().st_size) if job.source and job.source.is_file() else 1


def _deliver(job: Job, table: Path) -> None:
    with atomic_file(table) as partial:
        shutil.copyfile(job.entry, partial)
    _warn_if_degraded(job, table)


def _warn_if_degraded(job: Job, table: Path) -> None:
    if read_origin(table)["without_slow_detector"]:
        cause = "the person detector could not be downloaded, so people facing away may be missed"
        fix = "Run again with access to huggingface.co (`dvc repro -f -s pose`); see docs/pose.md."
        warn(Fault(job.source or job.media.game, cause, fix))


def _no_source(job: Job, table: Path) -> Fault:
    kind = "video" if job.media.kind == "video" else "pose file"
    state = "missing"
    if table.exists():
        state = "from other pose settings or weights, or another method, file or number of players"
    cause = f"its poses are {state}, and its {kind} is not on this machine"
    fix = f"Put the {kind} back, `dvc pull` the poses, undo the change, or drop it from games.csv."
    return Fault(job.media.game, cause, fix)
