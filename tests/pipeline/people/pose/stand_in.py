"""Behaves as AlphaPose's demo_inference.py is known to. Its config file says how it should end.

STAND_IN_MACHINE may hold `macos`, `small-shm` and `gpus=N`.
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
import time
from pathlib import Path

import av

parser = argparse.ArgumentParser()
for flag in ("cfg", "checkpoint", "video", "outdir", "gpus", "qsize"):
    parser.add_argument(f"--{flag}", required=True)
parser.add_argument("--pose_track", action="store_true", required=True)
parser.add_argument("--sp", action="store_true")
arguments = parser.parse_args()
machine = os.environ.get("STAND_IN_MACHINE", "")
Path("arguments").write_text(json.dumps(vars(arguments)))
assert Path("detector/yolo/data/yolov3-spp.weights").exists()
assert str(Path.cwd()) in sys.path

worker = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
Path("pids").write_text(f"{os.getpid()} {worker.pid}")
config = Path(arguments.cfg).read_text()
ending = config.partition("\n")[0]


def fail(words):
    print(f"{words}\nAn error as above occurs")
    time.sleep(300)


if "FastPose" in config:
    import torchvision.models

    torchvision.models.resnet50(pretrained=True)
if not Path(runpy.run_path("trackers/tracker_cfg.py")["cfg"].loadmodel).exists():
    fail("FileNotFoundError: the tracker's weights")

cards = int(machine.partition("gpus=")[2] or 0)
if "CUDA_VISIBLE_DEVICES" in os.environ:
    cards = min(cards, len(os.environ["CUDA_VISIBLE_DEVICES"].replace(",", " ").split()))
if cards and not all(0 <= int(card) < cards for card in arguments.gpus.split(",")):
    fail("AssertionError: Invalid device id")

queued_bytes = 26 * int(arguments.qsize) * 1920 * 1080 * 3
if queued_bytes > 2**30:
    fail("MemoryError")
if not arguments.sp and "small-shm" in machine and queued_bytes > 64 * 2**20:
    fail("RuntimeError: unable to write to file </torch_1_0>: No space left on device")
if ending == "error":
    fail("AttributeError: module 'numpy' has no attribute 'float'")
if ending == "hang":
    time.sleep(300)
if ending == "crash":
    sys.exit("CUDA error: out of memory")

entries = []
with av.open(arguments.video) as video:
    total = video.streams.video[0].frames
    for number, frame in enumerate(video.decode(video=0)):
        print(f"\r{number}/{total} [00:01<00:01]", end="", file=sys.stderr)
        image = frame.to_ndarray(format="rgb24")
        shown = sum(int(image[80, bit * 16 + 8, 1] > 128) << bit for bit in range(10))
        if number < total - 1:  # nobody is in the last frame
            entries.append({"image_id": f"{number}.jpg", "keypoints": [shown, 1, 1] * 17, "idx": 1})
if not arguments.sp and "macos" in machine:
    fail("NotImplementedError()")  # from Queue.qsize()
if ending != "nothing":
    text = json.dumps(entries)
    Path(arguments.outdir, "alphapose-results.json").write_text(
        text[: -9 if ending == "half" else None]
    )
