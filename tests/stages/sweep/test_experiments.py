"""Sweeps and experiments through real git and DVC."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from pipeline.talk.samples.types import TASKS
from stages import layout
from stages.tools.study import make_study
from tests.helpers import run, whom
from tests.pipeline.inputs.features.tiny import make_corpus
from tests.stages.study.studies import QUICK, git, repro_here, set_params

SWEEP = ("sweep", "mine.yaml", "--seeds", 1)


@pytest.fixture
def ann(tmp_path, monkeypatch):
    """A committed study of a corpus that lies beside it, as the working folder."""
    make_study(study := tmp_path / "ann", make_corpus(tmp_path / "games"), "demo")
    monkeypatch.chdir(study)
    set_params(study, QUICK | {"tasks": ["sti"], "train.epochs": 1})
    repro_here(study)
    git(study, "add", "--all")
    git(study, "commit", "-m", "First run")
    return study


def users_files():
    ignored = {".git", ".dvc", "sweeps", "__pycache__"}
    files = (path for path in Path().rglob("*") if path.is_file() and not ignored & {*path.parts})
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_a_sweep_survives_leaves_the_study_alone_and_is_shared(ann, tmp_path):
    Path("mine.yaml").write_text("rows:\n  short: {samples.context_after: 0}\n  usual: {}\n")
    Path("broken.yaml").write_text("rows:\n  broken: {train.init: nowhere}\n")
    before = users_files()
    broken = whom("sweep", "broken.yaml", *SWEEP[2:], check=False)
    assert broken.returncode == 1 and "1 run(s) failed (broken, seed 0)" in broken.stderr
    assert "1 of 1 runs failed" in broken.stdout

    resumed = whom(*SWEEP)
    assert "1 of 2 runs to do" in resumed.stderr and "Running stage 'pose'" not in resumed.stderr
    scores = json.loads((layout.EVALUATION / "sti/metrics.json").read_text())
    assert f"| usual | {100 * scores['accuracy']:.1f} " in resumed.stdout
    outcome = json.loads((layout.EVALUATION / "sti/outcome.json").read_text())
    (turns,) = (row["accuracy"] for name, row in outcome["scores"].items() if "baseline" in name)
    with Path("sweeps/mine.csv").open(encoding="utf-8-sig") as file:
        rows = {row["row"]: row for row in csv.DictReader(file)}
    assert float(rows["usual"]["baseline"]) == pytest.approx(turns, abs=1e-6)
    assert "| Baseline |" in " ".join(resumed.stdout.split())
    assert resumed.stdout == Path("sweeps/mine.md").read_text(encoding="utf-8")
    assert users_files() == before
    assert not [path for path in Path(".dvc/tmp/sweeps").iterdir() if path.is_dir()]

    git(tmp_path, "clone", "--bare", ann, "origin")
    git(ann, "remote", "add", "origin", tmp_path / "origin")
    git(tmp_path, "clone", "origin", bob := tmp_path / "bob")
    for clone, command in ((ann, "push"), (bob, "pull")):
        run("dvc", "remote", "add", "--local", "--default", "team", tmp_path / "remote", cwd=clone)
        run("dvc", "exp", command, "origin", "--all-commits", cwd=clone)
    shutil.copy("mine.yaml", bob)
    without_videos = shutil.ignore_patterns("videos", "poses", "mvit")
    shutil.copytree(tmp_path / "games", tmp_path / "his", ignore=without_videos)
    assert 'corpora: {"corpora/games": FOLDER}' in whom(*SWEEP, cwd=bob, check=False).stderr
    (bob / "local.yaml").write_text("corpora: {corpora/games: ../his}\n")
    shared = whom(*SWEEP, cwd=bob, env={"WHOM_CACHE": str(tmp_path / "his store")})
    assert "0 of 2 runs to do" in shared.stderr and shared.stdout == resumed.stdout

    short = git(bob, "for-each-ref", "--format=%(refname)", "refs/exps/*/*/mine-short-*").stdout
    assert str(tmp_path) not in git(bob, "show", f"{short.strip()}:params.yaml").stdout


def test_a_score_on_another_corpus_is_kept_in_its_experiment(ann, tmp_path):
    Path("mine.yaml").write_text("rows:\n  usual:\n")
    command = (*SWEEP, "--test-corpus", make_corpus(tmp_path / "other", {"five": "test"}))
    assert "| 1 | 6 | 1 |" in " ".join(whom(*command).stdout.split())
    assert "0 of 1 runs to do" in whom(*command).stderr


def test_experiments_run_in_place_in_a_copy_and_from_the_queue(ann, tmp_path):
    # Other poses are needed, so the copy has to find files that git does not hold.
    table = tmp_path / "games" / "games.csv"
    table.write_text(table.read_text().replace("2.5", "2.4"))
    for name, task, *options in (("temp", "pcr", "--temp"), ("queued", "mpp", "--queue")):
        run("dvc", "exp", "run", "--name", name, "-S", f"tasks=[{task}]", *options)
    run("dvc", "exp", "run", "--run-all")
    run("dvc", "exp", "run", "--name", "here", "-S", "train.seed=1")
    rows = csv.DictReader(run("dvc", "exp", "show", "--csv").stdout.splitlines())
    scored = {
        row["Experiment"]: [
            it for it in TASKS if row[f"results/evaluate/{it}/metrics.json:accuracy"]
        ]
        for row in rows
        if row["Experiment"]
    }
    assert scored == {"temp": ["pcr"], "queued": ["mpp"], "here": ["sti"]}
