"""Against a stand-in program; the real AlphaPose is not run."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from pipeline.base.errors import InputError
from pipeline.base.machine import Machine
from pipeline.people.pose.run import fill_pose_folder, tracks_for
from pipeline.people.pose.settings import PoseSettings
from tests.helpers import ROOT
from tests.pipeline.base.video.clips import counting
from tests.pipeline.people.pose.files import all_end, contents, entry, listed, results

ALPHAPOSE = PoseSettings(backend="alphapose")
WEIGHTS = [
    "pretrained_models/fast_res50_256x192.pth",
    "detector/yolo/data/yolov3-spp.weights",
    "trackers/weights/osnet.pth",
]


def install(root, ending="well", **settings):
    machine = Machine(alphapose_root=root, alphapose_python=sys.executable, **settings)
    files = dict.fromkeys(WEIGHTS, "weights") | {
        machine.alphapose_config: ending,
        "scripts/demo_inference.py": Path(__file__).with_name("stand_in.py").read_text(),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return machine


def its_processes(root):
    found = []
    for pid in (root / "pids").read_text().split():
        with suppress(psutil.NoSuchProcess):
            found.append(psutil.Process(int(pid)))
    return found


@pytest.fixture
def video(tmp_path):
    return counting(
        tmp_path / "game.mp4",
        start=3,
        change=lambda image: np.rot90(image, -1),
        prepare=lambda stream: stream.set_display_rotation(90),
    )


def test_it_gets_an_upright_copy_at_the_pose_rate(tmp_path, video, store):
    tracks = tracks_for(video, 1, ALPHAPOSE, install(tmp_path / "ap"))
    assert (tracks.fps, tracks.steps, tracks.size) == (2.5, 8, (160, 96))
    assert [*tracks.keypoints[:, 0, 0]] == [0, 12, 24, 36, 48, 60, 72]
    assert all_end(its_processes(tmp_path / "ap"))
    assert not list(store.rglob("*.mp4"))


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("error", "failed.*NumPy below 1.24"),
        ("hang", "no progress for 4 s.*alphapose_timeout"),
        ("crash", "exit status 1.*Free the GPU"),
        ("nothing", "exit status 0 without whole results"),
        ("half", "exit status 0 without whole results"),
    ],
)
def test_a_failure_says_what_to_do_and_leaves_no_process(tmp_path, video, ending, message):
    machine = install(tmp_path / "ap", ending, alphapose_timeout=4 if ending == "hang" else 60)
    with pytest.raises(InputError, match=f"game.mp4: AlphaPose .*{message}"):
        tracks_for(video, 1, ALPHAPOSE, machine)
    assert all_end(its_processes(tmp_path / "ap"))


def test_it_ends_when_whom_is_killed(tmp_path, video):
    machine = install(tmp_path / "ap", "hang")
    script = (
        "import sys; from pipeline.people.pose.run import *; tracks_for(Path(sys.argv[1]), 1, "
        "PoseSettings(backend='alphapose'), Machine.model_validate_json(sys.argv[2]))"
    )
    whom = subprocess.Popen(
        [sys.executable, "-c", script, video, machine.model_dump_json()], cwd=ROOT
    )
    while not (tmp_path / "ap/pids").exists() or not (running := its_processes(tmp_path / "ap")):
        assert whom.poll() is None
        time.sleep(0.05)
    whom.kill()
    whom.wait()
    assert all_end(running)


@pytest.mark.parametrize("missing", WEIGHTS)
def test_missing_weights_are_named_before_it_starts(tmp_path, video, missing):
    machine = install(tmp_path / "ap")
    (tmp_path / "ap" / missing).unlink()
    with pytest.raises(InputError, match=f"{Path(missing).parent}.*Download"):
        tracks_for(video, 1, ALPHAPOSE, machine)
    assert not (tmp_path / "ap/pids").exists()


def test_only_a_video_needs_the_install(tmp_path, video):
    assert tracks_for(results(tmp_path / "p.json", [entry(0)]), 1, ALPHAPOSE, Machine(), 5).steps
    with pytest.raises(InputError, match="alphapose_root"):
        tracks_for(video, 1, ALPHAPOSE, Machine())


def test_poses_depend_on_the_weights_but_not_on_their_place(tmp_path, video, store):
    media, sources = listed(video)
    folder = tmp_path / "pose"
    fill_pose_folder(media, sources, folder, ALPHAPOSE, install(tmp_path / "mine"))
    pushed = contents(folder)
    shutil.rmtree(store)
    theirs = install(tmp_path / "theirs", alphapose_gpus="-1")
    fill_pose_folder(media, {}, folder, ALPHAPOSE, Machine())
    fill_pose_folder(media, sources, folder, ALPHAPOSE, theirs)
    assert contents(folder) == pushed and not (tmp_path / "theirs/pids").exists()
    (tmp_path / "theirs" / WEIGHTS[0]).write_text("other weights")
    fill_pose_folder(media, sources, folder, ALPHAPOSE, theirs)
    assert (tmp_path / "theirs/pids").exists()
