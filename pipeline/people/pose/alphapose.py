"""Running the user's own AlphaPose install on one video."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import IO

from pipeline.base.errors import Fault, InputError, raise_if_any, refuse
from pipeline.base.files import content_hash, fingerprint
from pipeline.base.machine import Machine
from pipeline.base.video.frames import Image, probe, sample_frames
from pipeline.base.video.writer import write_video
from pipeline.people.pose.results import read_results
from pipeline.people.pose.tracks import Tracks

_SCRIPT = Path("scripts/demo_inference.py")
_DETECTOR = Path("detector/yolo/data/yolov3-spp.weights")
_TRACKER = Path("trackers/weights")
_QUEUE = 64  # frames; AlphaPose's default of 1024 fills the memory
_FAILED = re.compile(r"An error as above occurs|Traceback \(most recent call last\)")
_FRAMES_DONE = re.compile(r"(\d+)/\d+ \[")
_LAST_WORDS = 2.0  # seconds to wait for the rest of a traceback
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


def weights_fingerprint(machine: Machine) -> str | None:
    """Of the config and the checkpoint, wherever they lie; None where they are not installed."""
    if machine.alphapose_root is None:
        return None
    files = _model_files(machine.alphapose_root, machine)
    if not all(file.is_file() for file in files):
        return None
    return fingerprint([content_hash(file) for file in files])


def check_install(machine: Machine) -> Path:
    """AlphaPose's folder. It hangs on a missing weight file, so those are checked first."""
    root = machine.alphapose_root
    install = (
        "Install github.com/MVIG-SJTU/AlphaPose and name its folder as alphapose_root in "
        "local.yaml (or WHOM_ALPHAPOSE_ROOT), or set pose.backend to builtin."
    )
    if root is None:
        raise refuse("local.yaml", "a video needs AlphaPose, and no install is named", install)
    if not (root / _SCRIPT).is_file():
        raise refuse(root, f"this is not an AlphaPose install: it has no {_SCRIPT}", install)
    if os.name != "posix":
        fix = "Run it yourself and put its results in the corpus's poses/ folder, or use WSL."
        raise refuse(root, "whom cannot start AlphaPose on Windows", fix)
    config, checkpoint = _model_files(root, machine)
    download = "Download it as AlphaPose's docs/INSTALL.md and trackers/README.md say"
    fixes = {
        config: "Correct alphapose_config in local.yaml.",
        checkpoint: f"{download}, or correct alphapose_checkpoint in local.yaml.",
        root / _DETECTOR: f"{download}.",
    }
    faults = [
        Fault(file, "AlphaPose needs this file, which is missing or empty", fix)
        for file, fix in fixes.items()
        if not file.is_file() or not file.stat().st_size
    ]
    if not any((root / _TRACKER).glob("*.pth")):
        faults.append(Fault(root / _TRACKER, "the tracker's .pth file is missing", f"{download}."))
    if _python(machine) is None:
        fix = "Name the Python of AlphaPose's environment as alphapose_python in local.yaml."
        faults.append(Fault(machine.alphapose_python, "there is no such program", fix))
    raise_if_any(faults)
    return root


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
    config, checkpoint = _model_files(root, machine)
    command = [_python(machine), _SCRIPT, "--cfg", config, "--checkpoint", checkpoint]
    command += ["--video", copy, "--outdir", scratch, "--pose_track"]
    command += ["--gpus", machine.alphapose_gpus, "--qsize", str(_QUEUE)]
    ending, output = _supervise(
        [str(part) for part in command],
        root,
        machine.alphapose_timeout,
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


def _model_files(root: Path, machine: Machine) -> list[Path]:
    paths = machine.alphapose_config, machine.alphapose_checkpoint
    return [root / path.expanduser() for path in paths]


def _python(machine: Machine) -> Path | None:
    found = shutil.which(Path(machine.alphapose_python).expanduser())
    return Path(found).absolute() if found else None


def _supervise(
    command: list[str], root: Path, timeout: float, report: Callable[[int], None]
) -> tuple[str, str]:
    """Run until it exits, fails or stalls; leave none of its processes. How it ended, and said."""
    search_path = os.pathsep.join(filter(None, [str(root), os.environ.get("PYTHONPATH")]))
    guard = subprocess.Popen(
        [sys.executable, "-I", "-c", _GUARD, *command],
        cwd=root,
        env=os.environ | {"PYTHONPATH": search_path, "PYTHONUNBUFFERED": "1"},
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
                failed, deadline = True, monotonic() + _LAST_WORDS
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
