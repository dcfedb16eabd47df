"""Running the user's own AlphaPose install on one video."""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import IO

from pipeline.base.errors import InputError, refuse
from pipeline.base.machine import Machine
from pipeline.base.video.frames import Image, probe, sample_frames
from pipeline.base.video.writer import write_video
from pipeline.people.pose.alphapose_install import (
    SCRIPT,
    check_install,
    config_and_checkpoint,
    environment,
    python_of,
)
from pipeline.people.pose.results import read_results
from pipeline.people.pose.tracks import Tracks

# Its queues hold about 26 frames for each unit of this, or 160 MB at 1080p.
_QUEUE_SIZE = 2
_FAILED = re.compile(r"An error as above occurs|Traceback \(most recent call last\)")
_FRAMES_DONE = re.compile(r"(\d+)/\d+ \[")
_TRACEBACK_WAIT = 2.0  # seconds to wait for the rest of a traceback
# The leader of AlphaPose's process group. It ends the group when our end of its input closes,
# which also happens when whom is killed outright.
_GUARD = """
import os, signal, subprocess, sys, threading
def end_group():
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)
threading.Thread(target=end_group).start()
try:
    status = subprocess.call(sys.argv[1:], stdin=subprocess.DEVNULL)
except OSError as error:
    status = error.strerror
print(f"\\nwhom: exit status {status}.", flush=True)
"""
_EXITED = re.compile(r"\nwhom: exit status (.*)\.\n")


def run_alphapose(
    video: Path, fps: float, machine: Machine, scratch: Path, report: Callable[[float], None]
) -> Tracks:
    """AlphaPose ignores time stamps and rotation, so it gets an upright copy of the steps alone."""
    root, info = check_install(machine), probe(video)
    steps, copy = info.steps(fps), scratch / "steps.mp4"

    def frames() -> Iterator[Image]:
        for step, image in sample_frames(video, fps):
            report(step / steps / 2)
            yield image

    write_video(copy, frames(), fps, crf=14)
    config, checkpoint = config_and_checkpoint(root, machine)
    command = [python_of(machine), SCRIPT, "--cfg", config, "--checkpoint", checkpoint]
    command += ["--video", copy, "--outdir", scratch, "--pose_track"]
    # Without --sp its queues are in shared memory, which Docker limits, and it fails on macOS.
    command += ["--gpus", machine.alphapose_gpus, "--sp", "--qsize", str(_QUEUE_SIZE)]
    ending, output = _supervise(
        [str(part) for part in command],
        root,
        machine,
        lambda done: report((1 + min(1, done / steps)) / 2),
    )
    try:
        tracks = read_results(scratch / "alphapose-results.json", fps)
    except (InputError, FileNotFoundError):
        raise _failure(video, f"{ending} without whole results", output) from None
    if _FAILED.search(output):
        raise _failure(video, ending, output)
    if tracks.steps > steps:
        raise _failure(video, f"gave results for {tracks.steps} frames of {steps}", output)
    return replace(tracks, steps=steps, size=(info.width, info.height))


def _supervise(
    command: list[str], root: Path, machine: Machine, report: Callable[[int], None]
) -> tuple[str, str]:
    """Run until it exits, fails or stalls; leave none of its processes. How it ended, and said."""
    timeout = machine.alphapose_timeout
    guard = subprocess.Popen(
        [sys.executable, "-I", "-c", _GUARD, *command],
        cwd=root,
        env=environment(root, machine),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        start_new_session=True,
    )
    chunks: SimpleQueue[str] = SimpleQueue()
    Thread(target=_forward, args=(guard.stdout, chunks), daemon=True).start()
    output, done, failed = "", -1, False
    deadline = monotonic() + timeout
    with guard:
        while (left := deadline - monotonic()) > 0:
            try:
                output = output[-8000:] + chunks.get(timeout=left)
            except Empty:
                break
            if exited := _EXITED.search(output):
                return f"ended with exit status {exited[1]}", output[: exited.start()]
            counts = _FRAMES_DONE.findall(output)
            if not failed and _FAILED.search(output):
                failed, deadline = True, monotonic() + _TRACEBACK_WAIT
            elif not failed and counts and int(counts[-1]) != done:
                done, deadline = int(counts[-1]), monotonic() + timeout
                report(done)
    return ("failed" if failed else f"made no progress for {timeout:g} s and was stopped"), output


def _forward(pipe: IO[bytes], chunks: SimpleQueue[str]) -> None:
    try:
        while chunk := pipe.read(4096):
            chunks.put(chunk.decode(errors="replace"))
    except (OSError, ValueError):
        return  # the run is over and the pipe closed


def _failure(video: Path, ending: str, output: str) -> InputError:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    said = [line for line in lines if not line.startswith(("Traceback", "File ", "^"))][-4:]
    fix = "Check that AlphaPose's own demo runs with --pose_track in alphapose_python."
    if re.search(r"np\.float|no attribute 'float'", output):
        fix = "Install NumPy below 1.24 in AlphaPose's environment."
    elif "out of memory" in output:
        fix = "Free the GPU, or choose another with alphapose_gpus in local.yaml."
    elif "no progress" in ending:
        fix += " If it is only slow, raise alphapose_timeout in local.yaml."
    words = f"; it said: {' | '.join(said)[-600:]}" if said else ""
    return refuse(video, f"AlphaPose {ending}{words}", fix)
