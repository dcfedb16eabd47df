"""`whom upgrade`, on studies made by each earlier release and by this one."""

import shutil

import pytest

from pipeline.base.code import PACKAGES
from pipeline.base.version import VERSION
from pipeline.people.pose.tracks import read_tracks
from stages.params import defaulted_keys, load_params
from stages.tools.params_text import with_new_keys
from stages.tools.release import read_release
from stages.tools.study import make_study, preset_path
from stages.tools.upgrade import upgrade_study
from tests.helpers import run, whom
from tests.stages.study.first_release import COMMITS, first_release, init_study
from tests.stages.study.studies import QUICK, git, repro_here, set_params, small_corpus

JPEG = b"\xff\xd8\xff"


@pytest.fixture(scope="module", params=COMMITS)
def unused_old_study(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    return init_study(first_release(folder / "release", request.param), folder / "study")


@pytest.fixture
def old(unused_old_study, tmp_path, monkeypatch):
    study = shutil.copytree(unused_old_study, tmp_path / "old study")
    monkeypatch.chdir(study)
    return study


def append(path, text):
    path.write_text(path.read_text() + text)


def keypoints(study):
    tables = (study / "work" / "pose").glob("*.parquet")
    return {path.name: read_tracks(path).keypoints.tobytes() for path in tables}


def test_an_old_study_without_its_videos_or_store_loses_no_pose(old, tmp_path, monkeypatch):
    small_corpus(old / "corpus", games=3)
    (old / "corpus" / "corpus.json").write_text('{"version": 1, "synthetic": true}')
    append(old / ".gitignore", "/corpus/videos/\n")
    set_params(old, QUICK | {"corpus": "corpus"})
    run("dvc", "repro", "identities", cwd=old, env={"PYTHONPATH": ""})
    poses, settings, is_first = keypoints(old), load_params(), not read_release()
    assert len(poses) == 3 and poses["game-01.parquet"]
    shutil.rmtree(old / "corpus" / "videos")

    assert ("frames of your videos" in whom("upgrade", cwd=old).stderr) == is_first
    assert not [name for name in PACKAGES if (old / name).exists()]
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "empty store"))
    assert {"pose", "train@sti", "report"} <= repro_here(old)

    assert keypoints(old) == poses
    assert load_params().model_dump() == settings.model_dump()
    assert defaulted_keys(load_params()) == []
    assert "/corpus/videos/" in (old / ".gitignore").read_text()
    run("dvc", "remote", "add", "--default", "team", tmp_path / "remote", cwd=old)
    run("dvc", "push", cwd=old)
    pushed = [path.read_bytes() for path in (tmp_path / "remote").rglob("*") if path.is_file()]
    assert pushed and not [content for content in pushed if content.startswith(JPEG)]


def test_the_first_releases_faces_are_not_pushed_even_before_a_repro(old):
    is_first = not read_release()
    stages = "".join(f"  {name}:\n    cmd: {name}\n" for name in ("pose", "identities"))
    (old / "dvc.lock").write_text(f"schema: '2.0'\nstages:\n{stages}")
    upgrade_study()
    lock = git(old, "show", "HEAD:dvc.lock").stdout
    assert "cmd: pose" in lock and ("identities" not in lock) == is_first


def test_the_users_files_stay_and_git_undoes_it_all(old):
    (old / "models" / "weights.bin").write_text("mine")
    (old / "README.md").write_text("My notes.\n")
    said = upgrade_study()
    assert read_release().whom == VERSION and "already" in upgrade_study()
    assert [path.name for path in (old / "models").iterdir()] == ["weights.bin"]
    assert (old / "README.md").read_text() == "My notes.\n"
    assert run("dvc", "config", "studio.offline").stdout.strip().lower() == "true"
    run(*said.split("`")[1].split(), cwd=old)
    assert (old / "stages" / "cli.py").exists()


@pytest.mark.parametrize("name", ["stages/split.py", "models/mine.py", "dvc.yaml"])
def test_an_edited_copy_is_left_as_it_is_until_the_edit_is_taken_away(old, name):
    with (old / name).open("a") as file:
        file.write("# mine\n")
    before = git(old, "status", "--porcelain", "--branch").stdout, git(old, "log").stdout
    assert f"edits of its own: {name}." in upgrade_study()
    assert (git(old, "status", "--porcelain", "--branch").stdout, git(old, "log").stdout) == before
    (old / name).unlink()
    assert "Upgraded" in upgrade_study()
    assert "work/settings" in (old / "dvc.yaml").read_text()


def test_a_teammate_with_another_release_is_told_before_anything_runs(tmp_path):
    assert "not a study" in whom("upgrade", cwd=tmp_path, check=False).stderr
    make_study(study := tmp_path / "study", None, "demo")
    text = (study / "whom.json").read_text()
    for release, fix in (("99.0.0", "Install whom 99.0.0."), ("0.0.1", "`whom upgrade`")):
        (study / "whom.json").write_text(text.replace(f'"{VERSION}"', f'"{release}"'))
        done = run("dvc", "repro", cwd=study, check=False)
        assert done.returncode and fix in done.stderr
        assert done.stdout.count("Running stage") == 1
    assert "Upgraded" in whom("upgrade", cwd=study).stdout
    assert (study / "whom.json").read_text() == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_new_keys_are_added_between_the_users_lines(tmp_path, line_end):
    lines = ["corpus: mine  # my own", "samples:", "    online: true", "", "model:", "  paper:"]
    lines += ["    heads: 2", "train:", "  epochs: 7"]
    path = tmp_path / "params.yaml"
    path.write_bytes(line_end.join(lines).encode())
    before = load_params(path)
    text, added = with_new_keys(path, preset_path("demo"))
    path.write_bytes(text.encode())
    assert "samples.nobody=false" in added
    assert load_params(path).model_dump() == before.model_dump()
    assert defaulted_keys(load_params(path)) == []
    assert [line for line in text.split(line_end) if line and line in lines] == [
        *filter(None, lines)
    ]
    assert "# let STI answer Nobody" in text


def test_params_in_one_line_style_are_left_alone(tmp_path):
    (tmp_path / "params.yaml").write_text(text := "corpus: mine\ntrain: {epochs: 7}\n")
    assert with_new_keys(tmp_path / "params.yaml", preset_path("demo")) == (text, [])
