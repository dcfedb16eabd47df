"""Doing pose jobs on a Ray cluster."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pipeline.base.errors import Fault, InputError, refuse
from pipeline.base.files import remove_partial_files, store_lock
from pipeline.people.pose.job import Job
from pipeline.people.pose.tracks import write_tracks
from pipeline.people.pose.workers import JobResult

_RETRIES = 3  # after a worker or a node dies
_ALPHAPOSE_MEMORY = 3 * 2**30  # bytes: 2 GB for its networks, and its queues


def run_on_ray(jobs: Sequence[Job], address: str) -> Iterator[JobResult]:
    """Nodes read the videos at their own paths, and send the poses back to this machine's store."""
    ray = _connect(address)
    try:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_work)
        running = {}
        for index, job in enumerate(jobs):
            needs, as_sent = _placed(job, nodes)
            running[task.options(**needs).remote(as_sent)] = index
        while running:
            (finished,), _ = ray.wait(list(running))
            index = running.pop(finished)
            yield index, _collect(ray, finished, jobs[index])
    finally:
        ray.shutdown()


def _placed(job: Job, nodes: Sequence[dict[str, float]]) -> tuple[dict[str, int], Job]:
    """What to ask Ray for, and the job as its task must run it.

    A task that asked for more than one node has would wait for ever.
    """
    if job.method != "alphapose":
        return {}, job
    listed = job.machine.alphapose_gpus
    most_gpus = int(max((node.get("GPU", 0) for node in nodes), default=0))
    gpus = 0 if listed == "-1" else min(len(listed.split(",")), most_gpus)
    able = [node for node in nodes if node.get("GPU", 0) >= gpus and node.get("CPU", 0) >= 1]
    memory = min(_ALPHAPOSE_MEMORY, int(max((node.get("memory", 0) for node in able), default=0)))
    # A task sees only the cards that Ray gives it, numbered from 0.
    visible = ",".join(map(str, range(gpus))) or "-1"
    machine = job.machine.model_copy(update={"alphapose_gpus": visible})
    return {"num_gpus": gpus, "memory": memory}, replace(job, machine=machine)


def _connect(address: str) -> Any:
    # Ray reads `auto` as the value of RAY_ADDRESS, and `local` as an order to start a cluster.
    if (os.environ.get("RAY_ADDRESS") if address == "auto" else address) == "local":
        fix = "Give a running cluster's address, or remove ray_address to use this machine's cores."
        raise refuse("ray_address", "`local` would start a cluster, and whom only joins one", fix)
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
        return job.compute(1, lambda share: None)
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
    with store_lock(job.entry.parent):
        remove_partial_files(job.entry.parent)
        write_tracks(job.entry, *result)
    return ()
