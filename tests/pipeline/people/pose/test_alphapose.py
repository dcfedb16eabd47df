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

from benchmarks.single_file import tracks_for
from pipeline.base.errors import InputError
from pipeline.base.files import fingerprint
from pipeline.base.machine import Machine
from pipeline.people.pose.results import read_results
from pipeline.people.pose.run import fill_pose_folder
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.tracks import read_tracks, write_tracks
from tests.helpers import ROOT
from tests.pipeline.base.video.clips import counting
from tests.pipeline.people.pose.files import (
    WEIGHTS,
    all_end,
    contents,
    entry,
    install,
    listed,
    results,
)

ALPHAPOSE = PoseSettings(backend="alphapose")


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
        "import sys; from benchmarks.single_file import *; tracks_for(Path(sys.argv[1]), 1, "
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


@pytest.mark.parametrize(
    ("computer", "gpus"), [("macos", "0"), ("small-shm", "0"), ("gpus=1", "-1"), ("gpus=2", "1")]
)
def test_it_runs_on_computers_that_its_defaults_fail_on(
    tmp_path, video, monkeypatch, computer, gpus
):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("STAND_IN_MACHINE", computer)
    tracks = tracks_for(video, 1, ALPHAPOSE, install(tmp_path / "ap", alphapose_gpus=gpus))
    assert len(tracks.step) == 7


def test_the_tracker_needs_the_very_file_that_its_config_names(tmp_path, video):
    machine = install(tmp_path / "ap")
    (tmp_path / "ap" / WEIGHTS[2]).rename(tmp_path / "ap/trackers/weights/other.pth")
    with pytest.raises(InputError, match=r"osnet\.pth: AlphaPose needs.*tracker_cfg"):
        tracks_for(video, 1, ALPHAPOSE, machine)
    assert not (tmp_path / "ap/pids").exists()


TORCHVISION = """
import os, pathlib, urllib.error
def resnet50(pretrained):
    file = pathlib.Path(os.environ["TORCH_HOME"], "hub/checkpoints/resnet50-0676ba61.pth")
    if not file.exists() and os.environ["STAND_IN_MACHINE"] == "offline":
        raise urllib.error.URLError("Temporary failure in name resolution")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch()
"""


def test_the_resnet_is_fetched_first_or_named_as_the_cause(tmp_path, video, monkeypatch, capsys):
    machine = install(tmp_path / "ap", "well\nMODEL:\n  TYPE: 'FastPose'\n  NUM_LAYERS: 50\n")
    (tmp_path / "ap/torchvision").mkdir()
    (tmp_path / "ap/torchvision/__init__.py").touch()
    (tmp_path / "ap/torchvision/models.py").write_text(TORCHVISION)
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setenv("STAND_IN_MACHINE", "offline")
    with pytest.raises(InputError, match=r"checkpoints: .*resnet50.*name resolution.*copy"):
        tracks_for(video, 1, ALPHAPOSE, machine)
    assert not (tmp_path / "ap/pids").exists()
    capsys.readouterr()
    monkeypatch.setenv("STAND_IN_MACHINE", "online")
    assert len(tracks_for(video, 1, ALPHAPOSE, machine).step) == 7
    assert capsys.readouterr().err.count("Downloading") == 1


def test_poses_from_before_appearance_are_kept_and_never_found_again(
    tmp_path, video, store, capsys
):
    media, sources = listed(video)
    folder, table = tmp_path / "pose", tmp_path / "pose" / "game.parquet"
    old = read_results(results(tmp_path / "p.json", [entry(0, x=20, idx=1)]), 2.5)
    # What whom 0.1 stored, under the key that it worked out.
    key = fingerprint("alphapose", media[0].hash, 2.5, None, "ccf6601db861a1a619bb653a55e8ac15")
    origin = {"fingerprint": key, "weights": "theirs", "without_slow_detector": False}
    write_tracks(table, old, origin)
    pulled = contents(folder)

    fill_pose_folder(media, {}, folder, ALPHAPOSE, Machine())
    assert contents(folder) == pulled
    assert "poses are kept, but its video is not on this machine" in capsys.readouterr().err

    fill_pose_folder(media, sources, folder, ALPHAPOSE, Machine())
    np.testing.assert_array_equal(read_tracks(table).keypoints, old.keypoints)
    assert np.isfinite(read_tracks(table).appearance).any()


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
