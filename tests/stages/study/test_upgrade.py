"""`whom upgrade`, on studies made by whom 0.1.0 and by this one."""

import shutil
import sys

import pytest

from pipeline.base.code import edited_code, read_origin, write_origin
from pipeline.base.errors import InputError
from pipeline.base.version import VERSION
from pipeline.people.pose.tracks import read_tracks
from stages.params import defaulted_keys, load_params
from stages.tools import upgrade
from stages.tools.new_keys import with_new_keys
from stages.tools.study import make_study, preset_path, write_release
from tests.helpers import ROOT, run, whom
from tests.stages.study.first_release import first_release, init_study
from tests.stages.study.studies import QUICK, git, repro, set_params, small_corpus

JPEG = b"\xff\xd8\xff"


@pytest.fixture(scope="module")
def unused_old_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    return init_study(first_release(folder / "release"), folder / "study")


@pytest.fixture
def old(unused_old_study, tmp_path, monkeypatch):
    study = shutil.copytree(unused_old_study, tmp_path / "old study")
    monkeypatch.chdir(study)
    return study


def append(path, text):
    path.write_text(path.read_text() + text)


def prepend(path, text):
    path.write_text(text + path.read_text())


def keypoints(study):
    tables = (study / "work" / "pose").glob("*.parquet")
    return {path.name: read_tracks(path).keypoints.tobytes() for path in tables}


def test_an_old_study_without_its_videos_or_store_loses_no_pose(old, tmp_path):
    small_corpus(old / "corpus")
    append(old / ".gitignore", "/corpus/videos/\n")
    set_params(old, QUICK | {"corpus": "corpus"})
    run("dvc", "repro", "identities", cwd=old, env={"PYTHONPATH": ""})
    poses, settings = keypoints(old), load_params()
    assert len(poses) == 5 and poses["game-01.parquet"]
    shutil.rmtree(old / "corpus" / "videos")

    done = whom("upgrade", cwd=old)
    assert "frames of your videos" in done.stderr and "not quite" not in done.stderr
    assert "results/identities" in whom("push-check", cwd=old, check=False).stderr
    ran, output = repro(old, env={"WHOM_CACHE": str(tmp_path / "empty store")})

    assert {"pose", "train@sti", "report"} <= ran and "take defaults" not in output
    assert keypoints(old) == poses
    assert load_params().model_dump() == settings.model_dump()
    assert "/corpus/videos/" in (old / ".gitignore").read_text()
    run("dvc", "remote", "add", "--default", "team", tmp_path / "remote", cwd=old)
    run("dvc", "push", cwd=old)
    pushed = [path.read_bytes() for path in (tmp_path / "remote").rglob("*") if path.is_file()]
    assert pushed and not [content for content in pushed if content.startswith(JPEG)]


def test_edits_follow_a_moved_file_and_git_undoes_it_all(old, capsys):
    append(old / "pipeline" / "skeleton.py", "\nMINE = 1\n")
    (old / "pipeline" / "pose" / "mine.py").write_text("from pipeline.skeleton import MINE\n")
    (old / "README.md").write_text("My notes.\n")
    edited = (old / "pipeline" / "skeleton.py").read_text()

    said = upgrade.upgrade_study()
    assert read_origin(old)["whom"] == VERSION
    assert set(edited_code(root=old)) == {"pipeline/base/skeleton.py", "pipeline/pose/mine.py"}
    assert (old / "pipeline" / "base" / "skeleton.py").read_text().endswith("MINE = 1\n")
    assert (old / "README.md").read_text() == "My notes.\n"
    assert "pose/mine.py:1: it imports pipeline.skeleton" in capsys.readouterr().err
    assert "already" in upgrade.upgrade_study()

    run(*said.split("`")[1].split(), cwd=old)
    assert (old / "pipeline" / "skeleton.py").read_text() == edited
    assert not (old / "whom.json").exists()


def test_a_conflict_is_named_and_loses_neither_side(old):
    pipeline = old / "dvc.yaml"
    pipeline.write_text(pipeline.read_text().replace("- work/valid.txt\n", "- work/mine.txt\n"))
    with pytest.raises(InputError, match=r"dvc.yaml: you and the new release .* reset --hard"):
        upgrade.upgrade_study()
    assert "work/mine.txt" in pipeline.read_text() and "work/code" in pipeline.read_text()
    with pytest.raises(InputError, match="unfinished"):
        upgrade.upgrade_study()


def later_release(monkeypatch, change):
    def write(folder):
        write_release(folder)
        change(folder)
        (folder / "whom.json").unlink()
        write_origin(folder)

    monkeypatch.setattr(upgrade, "write_release", write)


def test_edits_outlast_one_upgrade_after_another(tmp_path, monkeypatch):
    study, name = tmp_path / "study", "pipeline/base/skeleton.py"
    make_study(study, None, "demo")
    monkeypatch.chdir(study)
    append(study / name, "\nMINE = 1\n")
    (study / "models" / "mine.py").write_text("KEPT = True\n")
    for number in (1, 2):
        later_release(monkeypatch, lambda new, n=number: prepend(new / name, f"NEW = {n}\n"))
        upgrade.upgrade_study()
        assert (
            study / name
        ).read_text() == f"NEW = {number}\n{(ROOT / name).read_text()}\nMINE = 1\n"
    assert (study / "models" / "mine.py").exists()
    assert git(study, "status", "--porcelain").stdout == ""

    # With the edit squashed into the release's commit, it can only be offered as a conflict.
    git(study, "reset", "--soft", "HEAD~2")
    git(study, "commit", "-m", "Squashed")
    later_release(monkeypatch, lambda new: prepend(new / name, "NEW = 3\n"))
    with pytest.raises(InputError, match=name):
        upgrade.upgrade_study()
    assert "MINE = 1" in (study / name).read_text()


def test_only_a_study_is_upgraded_and_only_by_other_code(tmp_path):
    assert "not a study" in whom("upgrade", cwd=tmp_path, check=False).stderr
    make_study(tmp_path / "study", None, "demo")
    own = run(sys.executable, "-m", "stages", "upgrade", cwd=tmp_path / "study", check=False)
    assert "run the installed `whom upgrade`" in own.stderr
    origin = tmp_path / "study" / "whom.json"
    origin.write_text(origin.read_text().replace(f'"{VERSION}"', '"99.0.0"'))
    assert "Upgrade whom itself" in whom("upgrade", cwd=origin.parent, check=False).stderr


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
