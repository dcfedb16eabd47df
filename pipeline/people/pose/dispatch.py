"""Handing jobs to this machine's cores or to a cluster, with a progress bar."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from pipeline.base.errors import Fault
from pipeline.base.machine import Machine
from pipeline.base.progress import progress_bars
from pipeline.people.pose.alphapose_install import check_install
from pipeline.people.pose.builtin.model_files import model_folder
from pipeline.people.pose.cluster import run_on_ray
from pipeline.people.pose.job import Job
from pipeline.people.pose.workers import JobResult, ReportJob, Work, run_locally

_SMALL_RESULTS = 2**22  # bytes of results files that are read sooner than a worker starts

AnyWork = TypeVar("AnyWork", bound=Work)


def run_jobs(
    jobs: Sequence[AnyWork], machine: Machine
) -> Iterator[tuple[AnyWork, tuple[Fault, ...]]]:
    """Fill the store with each job, and yield it as it finishes, with its faults."""
    for method in sorted({job.method for job in jobs}, reverse=True):
        # The largest go first, so that no core is left alone with one at the end.
        batch = sorted((job for job in jobs if job.method == method), key=_size, reverse=True)
        if method == "alphapose":
            check_install(machine)
        elif method == "builtin" and not machine.ray_address:
            model_folder(machine.pose_models)
        yield from _with_progress(batch, machine)


def _with_progress(
    jobs: Sequence[AnyWork], machine: Machine
) -> Iterator[tuple[AnyWork, tuple[Fault, ...]]]:
    sizes = [_size(job) for job in jobs]
    shares, total = [0.0] * len(jobs), sum(sizes)
    title = "colours" if jobs[0].method == "appearance" else "pose"
    with progress_bars() as bars:
        bar = bars.add_task(title, total=100)

        def report(index: int, share: float) -> None:
            bars.advance(bar, 100 * (share - shares[index]) * sizes[index] / total)
            shares[index] = share

        for count, (index, faults) in enumerate(_dispatch(jobs, machine, report), 1):
            report(index, 1)
            bars.update(bar, description=f"{title}: {count} of {len(jobs)} files")
            yield jobs[index], faults
        bars.update(bar, completed=100)


def _dispatch(jobs: Sequence[Work], machine: Machine, report: ReportJob) -> Iterator[JobResult]:
    method = jobs[0].method
    if method in ("builtin", "alphapose") and machine.ray_address:
        return run_on_ray([job for job in jobs if isinstance(job, Job)], machine.ray_address)
    small = method == "results" and sum(map(_size, jobs)) < _SMALL_RESULTS
    # AlphaPose spreads one video over its GPUs and cores by itself.
    return run_locally(jobs, 1 if small or method == "alphapose" else machine.workers, report)


def _size(job: Work) -> int:
    return max(1, job.source.stat().st_size) if job.source and job.source.is_file() else 1
