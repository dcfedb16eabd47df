"""Behaves as AlphaPose's demo_inference.py is known to. Its config file says how it should end."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import av

parser = argparse.ArgumentParser()
for flag in ("cfg", "checkpoint", "video", "outdir", "gpus", "qsize"):
    parser.add_argument(f"--{flag}", required=True)
parser.add_argument("--pose_track", action="store_true", required=True)
arguments = parser.parse_args()
assert Path("detector/yolo/data/yolov3-spp.weights").exists()
assert str(Path.cwd()) in sys.path

worker = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
Path("pids").write_text(f"{os.getpid()} {worker.pid}")
ending = Path(arguments.cfg).read_text()
if ending == "error":
    print("AttributeError: module 'numpy' has no attribute 'float'\nAn error as above occurs")
if ending in ("error", "hang"):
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
if ending != "nothing":
    text = json.dumps(entries)
    Path(arguments.outdir, "alphapose-results.json").write_text(
        text[: -9 if ending == "half" else None]
    )
