"""The pose stage's wall time against a fixed yardstick, and its growth with a video's length.

python -m benchmarks.pose_speed [--minutes 10]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
from platformdirs import user_cache_path

from benchmarks.common import DATA, ROOT
from pipeline.base.files import atomic_file
from pipeline.base.machine import usable_cores
from pipeline.base.video.frames import probe
from pipeline.people.pose.builtin.finder import Finder
from pipeline.people.pose.builtin.litert import Network
from pipeline.people.pose.builtin.model_files import LANDMARKS, model_folder
from pipeline.people.pose.picture import Crop, Picture
from pipeline.people.pose.tracks import read_tracks

CLIP = DATA / "video" / "four-people.mp4"  # 10 s of 720p at 60 frames a second
PEOPLE, FPS, FILES = 4, 2.5, 6

STAGE = """
import sys
from pathlib import Path
from pipeline.base.files import content_hash
from pipeline.base.machine import Machine
from pipeline.corpus.scan.media import Media
from pipeline.people.pose.run import fill_pose_folder
from pipeline.people.pose.settings import PoseSettings
workers, folder, *videos = sys.argv[1:]
sources = {path.stem: path for path in map(Path, videos)}
media = [Media(game, "video", content_hash(path), None, 4) for game, path in sources.items()]
fill_pose_folder(media, sources, Path(folder), PoseSettings(), Machine(workers=workers))
print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def looped(times: int, copy: int = 0) -> Path:
    """The clip's packets over and over. Copies differ in title, or the store would spot them."""
    path = user_cache_path("whom") / "benchmarks" / f"four-people-x{times}-{copy}.mp4"
    if path.exists():
        return path
    with (
        atomic_file(path) as partial,
        av.open(str(partial), "w") as out,
        av.open(str(CLIP)) as clip,
    ):
        out.metadata["title"] = f"copy {copy}"
        stream = out.add_stream_from_template(clip.streams.video[0])
        for turn in range(times):
            with av.open(str(CLIP)) as again:
                shift = turn * again.streams.video[0].duration
                for packet in again.demux(video=0):
                    if packet.size:
                        packet.pts += shift
                        packet.dts += shift
                        packet.stream = stream
                        out.mux(packet)
    return path


def run_stage(videos: list[Path], workers: int) -> tuple[float, float, int]:
    """On an empty store: seconds with start-up, the first process's peak MB, and poses found."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-c", STAGE, str(workers), f"{scratch}/pose", *videos]
        environment = os.environ | {"WHOM_CACHE": f"{scratch}/store"}
        start = time.perf_counter()
        peak = subprocess.check_output(command, cwd=ROOT, env=environment)
        seconds = time.perf_counter() - start
        poses = sum(len(read_tracks(table).step) for table in Path(scratch, "pose").iterdir())
    return seconds, int(peak) / 1024, poses


def decoding_seconds(video: Path) -> float:
    start = time.process_time()
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for _ in container.decode(video=0):
            pass
    return time.process_time() - start


def stock_call_seconds(calls: int) -> float:
    network = Network(model_folder(None) / LANDMARKS, None, 1)
    image = np.random.default_rng(0).random((256, 256, 3), np.float32)
    network(image)
    start = time.process_time()
    for _ in range(calls):
        network(image)
    return (time.process_time() - start) / calls


def plain_loop_seconds(video: Path) -> float:
    """One core: decode every frame, and at each step find faces and run the stock model on each."""
    finder = Finder(model_folder(None), 1)
    stock = Network(model_folder(None) / LANDMARKS, None, 1)
    start, step = time.process_time(), 0
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for frame in container.decode(video=0):
            if frame.time >= step / FPS:
                step += 1
                picture = Picture(frame.to_ndarray(format="rgb24"))
                for x, y, size in finder.faces(picture)[:PEOPLE]:
                    crop = Crop(x, y + 3.3 * size, 11 * size)
                    stock(picture.cut_out(crop, 256).astype(np.float32) / 255)
    return time.process_time() - start


def speed(loops: int) -> dict[str, str]:
    videos, cores = [looped(loops, copy) for copy in range(FILES)], usable_cores()
    info = probe(videos[0])
    wanted = FILES * info.steps(FPS) * PEOPLE
    # The files hold the same frames, so one stands for all.
    decoding, call = FILES * decoding_seconds(videos[0]), stock_call_seconds(20 * loops)
    yardstick = (decoding + wanted * call) / cores
    seconds, _, poses = run_stage(videos, cores)
    plain = FILES * plain_loop_seconds(videos[0])
    return {
        "video": f"{FILES * info.duration / 60:.1f} minutes in {FILES} files, {cores} cores",
        "poses": f"{poses} for {wanted} person-steps",
        "yardstick": f"{yardstick:.0f} s",
        "of which, in core-seconds": f"decoding {decoding:.0f}, landmarks {wanted * call:.0f}",
        "wall time": f"{seconds:.0f} s",
        "wall time / yardstick (at most 0.7)": f"{seconds / yardstick:.2f}",
        "times real time": f"{FILES * info.duration / seconds:.1f}",
        "wall time / plain loop on one core": f"{seconds / plain:.2f}",
        "wall time / plain loop shared among the cores": f"{seconds * cores / plain:.2f}",
    }


def growth(loops: int) -> dict[str, str]:
    short, short_peak, _ = run_stage([looped(loops)], 1)
    long, long_peak, _ = run_stage([looped(10 * loops)], 1)
    return {
        f"time, {100 * loops} s / {10 * loops} s of video (at most 11)": f"{long / short:.1f}",
        "peak memory, the same (at most 1.2)": f"{long_peak / short_peak:.2f} ({long_peak:.0f} MB)",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10, help="of video, for the speed")
    minutes = parser.parse_args().minutes
    model_folder(None)  # a first download is not timed
    print("| measure | result |\n|---|---|")
    for name, value in (speed(minutes) | growth(max(1, minutes // 2))).items():
        print(f"| {name} | {value} |")


if __name__ == "__main__":
    main()
