"""Small inputs for the pose stage."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from pipeline.base.files import content_hash
from pipeline.base.machine import Machine
from pipeline.base.video.writer import write_video
from pipeline.corpus.scan.media import Media
from pipeline.sources.demo.body import figure_keypoints
from pipeline.sources.demo.draw import OUTFITS, draw_frame

SIZE = (640, 400)
HEAD_Y = 70
WEIGHTS = [
    "pretrained_models/fast_res50_256x192.pth",
    "detector/yolo/data/yolov3-spp.weights",
    "trackers/weights/osnet.pth",
]


def install(root, ending="well", **settings):
    """The settings of a stand-in for AlphaPose, set up in `root`."""
    machine = Machine(alphapose_root=root, alphapose_python=sys.executable, **settings)
    files = dict.fromkeys(WEIGHTS, "weights") | {
        machine.alphapose_config: ending,
        "trackers/tracker_cfg.py": f'class cfg: ...\ncfg.loadmodel = "{WEIGHTS[2]}"\n',
        "scripts/demo_inference.py": Path(__file__).with_name("stand_in.py").read_text(),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return machine


def entry(frame, x=100.0, points=17, **fields):
    """A person whose joint j is at (x + 3j, 10j + 5)."""
    keypoints = [value for j in range(points) for value in (x + 3 * j, 10 * j + 5, 0.9)]
    return {"image_id": f"{frame}.jpg", "category_id": 1, "keypoints": keypoints} | fields


def results(path, entries):
    path.write_text(json.dumps(entries))
    return path


def cartoon(places):
    """A frame with the figure of each outfit number at its x."""
    figures = [(OUTFITS[n], figure_keypoints(np.array([x, HEAD_Y]), 40)) for n, x in places.items()]
    return draw_frame(figures, SIZE)


def cartoon_video(path, steps=3, x=200):
    write_video(path, (cartoon({0: x + step % 5}) for step in range(steps)), 2.5)
    return path


def listed(*paths):
    """The media and sources of one-player games named after these files."""
    media = [
        Media(path.stem, "poses", content_hash(path), 5.0, 1)
        if path.suffix == ".json"
        else Media(path.stem, "video", content_hash(path), None, 1)
        for path in paths
    ]
    return media, {path.stem: path for path in paths}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def all_end(processes, seconds=20):
    def runs(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + seconds
    while any(map(runs, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return not any(map(runs, processes))


def kill_the_reader_of(video, is_over):
    """Kill the worker, among this test's own descendants, that is at work on the video."""
    while not is_over():
        time.sleep(0.05)
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if any(file.path == str(video) for file in process.open_files()):
                    time.sleep(0.2)
                    process.kill()
                    return True
    return False


def filmed(folder, steps, change=lambda step, keypoints: None):
    """A pose file and its video at 2.5 steps a second. IDs follow the seats, not the people."""
    entries = []
    for step, places in enumerate(steps):
        for x in places.values():
            keypoints = np.ones((17, 3))
            keypoints[:, :2] = figure_keypoints(np.array([x, HEAD_Y]), 40)
            change(step, keypoints)
            entries.append({"image_id": step, "idx": x, "keypoints": keypoints.ravel().tolist()})
    write_video(folder / "game.mp4", map(cartoon, steps), 2.5)
    return results(folder / "game.json", entries), folder / "game.mp4"
