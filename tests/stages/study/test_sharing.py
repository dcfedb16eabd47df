"""A teammate's clone, at another path, with no videos and an empty store. See docs/sharing.md."""

import shutil

import numpy as np
import pytest
from PIL import Image, UnidentifiedImageError

from pipeline.base.video.frames import sample_frames
from tests.helpers import run, whom
from tests.stages.study.studies import git, repro, set_params


def clone(study, tmp_path):
    teammate = tmp_path / "elsewhere" / "teammate"
    git(tmp_path, "clone", study, teammate)
    assert not (teammate / "corpus" / "videos").exists()
    return teammate


def poses(study):
    return {path.name: path.read_bytes() for path in (study / "work" / "pose").glob("*.parquet")}


@pytest.fixture(autouse=True)
def empty_store(finished, tmp_path, monkeypatch):
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "their store"))


def trains_on_the_shared_poses(study, teammate):
    set_params(teammate, {"train.epochs": 3})
    ran, output = repro(teammate)
    assert {"train@sti", "report"} <= ran
    assert not ran & {"pose", "players", "identities", "windows"}
    assert "keep their poses" in output
    assert "game-01.parquet" in poses(teammate)
    assert poses(teammate) == poses(study)


def test_through_a_remote(study, tmp_path):
    run("dvc", "remote", "add", "--default", "team", tmp_path / "remote", cwd=study)
    git(study, "commit", "--all", "-m", "Add the remote")
    run("dvc", "push", cwd=study)
    teammate = clone(study, tmp_path)
    run("dvc", "pull", cwd=teammate)
    trains_on_the_shared_poses(study, teammate)

    set_params(teammate, {"pose.fps": 5})
    _, output = repro(teammate, check=False)
    assert "its video is not on this machine" in output
    assert poses(teammate)["game-01.parquet"] == poses(study)["game-01.parquet"]


def test_through_a_shared_cache_with_the_corpus_in_dvc(study, tmp_path):
    cache = shutil.move(study / ".dvc" / "cache", tmp_path / "cache")
    run("dvc", "cache", "dir", cache, cwd=study)
    run("dvc", "config", "cache.shared", "group", cwd=study)
    git(study, "rm", "-r", "--cached", "corpus/transcripts", "corpus/poses")
    run("dvc", "add", "corpus/transcripts", "corpus/poses", cwd=study)
    run("dvc", "repro", "scan", cwd=study)
    git(study, "add", "--all")
    git(study, "commit", "-m", "Share the cache")
    teammate = clone(study, tmp_path)
    run("dvc", "checkout", cwd=teammate)
    trains_on_the_shared_poses(study, teammate)


def test_forgetting_to_pull_is_an_error_and_never_a_text_only_game(study, tmp_path):
    result = run("dvc", "repro", "pose", cwd=clone(study, tmp_path), check=False)
    assert result.returncode
    assert "dvc pull" in result.stderr


def shows_the_room(file, frame):
    """Whether a picture has much of the colours that fill most of a video frame."""
    try:
        pixels = np.asarray(Image.open(file).convert("RGBA")).reshape(-1, 4).astype(int)
    except UnidentifiedImageError:
        return False
    colours, counts = np.unique(frame.reshape(-1, 3), axis=0, return_counts=True)
    near = [np.abs(pixels[:, :3] - each).max(axis=1) < 6 for each in colours[counts.argsort()[-2:]]]
    return (np.any(near, axis=0) & (pixels[:, 3] > 0)).mean() > 0.05


def test_no_frame_reaches_a_remote_unless_it_is_asked_for(study, tmp_path):
    video, remote = study / "corpus" / "videos" / "game-01.mp4", tmp_path / "remote"
    _, frame = next(iter(sample_frames(video, 2.5)))
    run("dvc", "remote", "add", "--default", "team", remote, cwd=study)

    def pushed_frames():
        run("dvc", "push", "--run-cache", cwd=study)
        files = [path for path in remote.rglob("*") if path.is_file()]
        assert len(files) > 30
        for content in (file.read_bytes() for file in files):
            assert content[4:8] != b"ftyp" and b"data:image/jpeg" not in content
        return [file for file in files if shows_the_room(file, frame)]

    assert list((study / "results" / "frames").glob("*.jpg"))
    assert pushed_frames() == []
    faces, names = whom("push-check", cwd=study).stdout.split("Names:")
    assert faces.split() == ["Faces", "or", "voices:", "none"]
    assert "dvc push  work/scan" in names and "git push  corpus/transcripts/" in names

    set_params(study, {"identities.share_faces": True})
    run("dvc", "repro", "identities", cwd=study)
    assert "results/identities" in whom("push-check", cwd=study).stdout.split("Names:")[0]
    assert len(pushed_frames()) == 1


def test_a_video_in_git_s_history_or_in_dvc_is_found(study):
    shutil.copy(study / "corpus" / "videos" / "game-01.mp4", study / "check.mp4")
    git(study, "add", "--force", "check.mp4")
    git(study, "commit", "-m", "By mistake")
    git(study, "rm", "check.mp4")
    git(study, "commit", "-m", "Taken out")
    run("dvc", "add", "corpus/videos", cwd=study)
    result = whom("push-check", cwd=study, check=False)
    assert result.returncode == 1
    assert "check.mp4: `git push` would send recordings" in result.stderr
    assert "corpus/videos/: `dvc push` would send recordings" in result.stderr
