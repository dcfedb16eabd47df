"""A teammate's clone, at another path, with no videos and an empty store. See docs/sharing.md."""

import shutil

import pytest

from tests.helpers import run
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
    assert not ran & {"pose", "players", "windows"}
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
