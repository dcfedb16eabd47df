"""Doing pose jobs on a Ray cluster."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pipeline.base.errors import Fault, InputError, refuse
from pipeline.people.pose.job import Job, compute, keep
from pipeline.people.pose.workers import Outcome

_RETRIES = 3  # after a worker or a node dies


def run_on_ray(jobs: Sequence[Job], address: str) -> Iterator[Outcome]:
    """Nodes read the videos at their own paths, and send the poses back to this machine's store."""
    ray = _connect(address)
    try:
        # A GPU is asked for only of a cluster that has some, or the task would wait for ever.
        gpus = min(1, ray.cluster_resources().get("GPU", 0))
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_work)
        running = {}
        for index, job in enumerate(jobs):
            on_gpu = job.method == "alphapose" and job.machine.alphapose_gpus != "-1"
            running[task.options(num_gpus=gpus * on_gpu).remote(job)] = index
        while running:
            (finished,), _ = ray.wait(list(running))
            index = running.pop(finished)
            yield index, _collect(ray, finished, jobs[index])
    finally:
        ray.shutdown()


def _connect(address: str) -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        fix = 'Run `pip install ".[ray]"` in whom\'s folder, or remove ray_address.'
        raise refuse("ray_address", "Ray is not installed", fix) from None
    # The nodes run this very code, whichever version of whom they have installed.
    code = {"py_modules": [str(Path(__file__).parents[2])], "excludes": ["__pycache__"]}
    try:
        ray.init(address, runtime_env=code, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        fix = "Start it with `ray start --head`, or correct ray_address in local.yaml."
        raise refuse(address, f"no Ray cluster answers ({error})", fix) from None
    return ray


def _work(job: Job) -> Any:
    try:
        return compute(job, 1, lambda share: None)
    except InputError as error:
        return error


def _collect(ray: Any, finished: Any, job: Job) -> tuple[Fault, ...]:
    try:
        result = ray.get(finished)
    except ray.exceptions.RayError as error:
        said = str(error).strip().rpartition("\n")[2]
        fix = "Check that every node has whom's packages and enough memory, and run again."
        return (Fault(job.source or job.media.game, f"it failed on the cluster ({said})", fix),)
    if isinstance(result, InputError):
        return result.faults
    keep(job, *result)
    return ()
