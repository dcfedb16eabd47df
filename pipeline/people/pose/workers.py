"""Doing pose jobs on this machine's cores."""

import multiprocessing
import os
import shutil
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import Any

from pipeline.base.errors import Fault, InputError
from pipeline.base.files import os_fault, store_lock
from pipeline.people.pose.appearance_job import AppearanceJob
from pipeline.people.pose.job import Job, Report
from pipeline.people.pose.tracks import write_tracks

Work = Job | AppearanceJob
JobResult = tuple[int, tuple[Fault, ...]]  # a job's place in the list, and what was wrong with it
ReportJob = Callable[[int, float], None]


def run_locally(jobs: Sequence[Work], workers: int, report: ReportJob) -> Iterator[JobResult]:
    """Fill the store with each job. A job that fails, or kills its process, stops no other."""
    processes = min(workers, len(jobs))
    if processes == 1:
        for index, job in enumerate(jobs):
            yield index, _attempt(job, workers, partial(report, index))
        return
    waiting = list(enumerate(jobs))[::-1]
    alive: dict[Any, BaseProcess] = {}
    busy: dict[Any, int] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < processes:
                pipe = next((pipe for pipe in alive if pipe not in busy), None) or _start(alive)
                busy[pipe], job = waiting.pop()
                with suppress(OSError):  # a dead worker is noticed below
                    pipe.send((job, workers // processes))
            for pipe in wait(list(busy)):
                message = _receive(pipe, alive, jobs[busy[pipe]])
                if isinstance(message, float):
                    report(busy[pipe], message)
                else:
                    yield busy.pop(pipe), message
    finally:
        for process in alive.values():
            process.kill()
            process.join()


def _start(alive: dict[Any, BaseProcess]) -> Connection:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    alive[ours] = process
    return ours


def _receive(pipe: Any, alive: dict[Any, BaseProcess], job: Work) -> float | tuple[Fault, ...]:
    try:
        return pipe.recv()
    except (EOFError, OSError):
        process = alive.pop(pipe)
        process.join()
        cause = f"the process working on it ended with status {process.exitcode}"
        fix = "Run again. If memory ran out, lower workers in local.yaml."
        return (Fault(job.source or job.media.game, cause, fix),)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all
    Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            job, threads = pipe.recv()
            pipe.send(_attempt(job, threads, pipe.send))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def fill_store(job: Work, threads: int, report: Report) -> None:
    """Do the job, unless another run on this store has done it meanwhile."""
    with store_lock(job.entry.parent):
        if job.is_met_by(job.entry):
            return
        # What a killed run left, such as AlphaPose's copy of the video.
        shutil.rmtree(job.entry.parent, ignore_errors=True)
        job.entry.parent.mkdir()
        write_tracks(job.entry, *job.compute(threads, report, job.entry.parent))


def _attempt(job: Work, threads: int, report: Report) -> tuple[Fault, ...]:
    try:
        fill_store(job, threads, report)
    except InputError as error:
        return error.faults
    except OSError as error:
        return (os_fault(error, job.source or job.media.game),)
    return ()
