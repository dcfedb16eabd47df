"""A user's sweep through real DVC."""

import json
import shutil
from pathlib import Path

from stages import layout
from tests.helpers import run, whom
from tests.pipeline.inputs.features.tiny import make_corpus

# An untracked module, called by an uncommitted edit of the train stage.
PROBE = """
import os, sys
from pipeline.base.machine import load_machine
from stages.params import load_params

after = load_params().samples.context_after
with open(os.environ["TRAININGS"], "a") as log:
    print(after, load_machine().workers, file=log)
if after == 0 and os.environ.get("BREAK"):
    sys.exit("broken on purpose")
"""


def users_files():
    ignored = {".git", ".dvc", "sweeps", "__pycache__"}
    files = (path for path in Path().rglob("*") if path.is_file() and not ignored & {*path.parts})
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_a_sweep_survives_resumes_and_leaves_the_study_alone(study, tmp_path, monkeypatch):
    trainings = tmp_path / "trainings.txt"
    monkeypatch.setenv("TRAININGS", str(trainings))
    monkeypatch.delenv("WHOM_WORKERS", raising=False)
    shutil.move(tmp_path / "corpus", "private")
    with Path(".gitignore").open("a") as ignored:
        ignored.write("/private/\n")
    layout.PARAMS.write_text(
        "corpus: private\n"
        + "".join(f"{name}: {{}}\n" for name in ("demo", "pose", "players", "split", "windows"))
        + "features: {}\nsamples: {context_after: 2, online: false}\n"
        + "model: {kind: turns, visual: none}\ntrain: {epochs: 1, seed: 0}\n"
    )
    Path("local.yaml").write_text("workers: 7\n")
    Path("stages/probe.py").write_text(PROBE)
    with Path("stages/train.py").open("a") as stage:
        stage.write("import stages.probe\n")
    Path("mine.yaml").write_text("rows:\n  short: {samples.context_after: 0}\n  usual: {}\n")
    Path("one.yaml").write_text("rows:\n  usual:\n")
    run("dvc", "repro", "evaluate@sti")
    before, command = users_files(), ("sweep", "mine.yaml", "--seeds", 1, "--task", "sti")

    broken = whom(*command, env={"BREAK": "1"}, check=False)
    assert broken.returncode == 1 and "1 run(s) failed (short, seed 0)" in broken.stderr
    assert "1 of 1 runs failed" in broken.stdout
    scores = json.loads((layout.EVALUATION / "sti/metrics.json").read_text())
    assert f"| usual | {100 * scores['accuracy']:.1f} " in broken.stdout

    resumed = whom(*command)
    assert "1 of 2 runs to do" in resumed.stderr and "failed" not in resumed.stdout
    assert resumed.stdout == Path("sweeps/mine.md").read_text(encoding="utf-8")
    assert "Running stage 'players'" not in broken.stderr + resumed.stderr

    other = make_corpus(tmp_path / "other", {"five": "test"})
    elsewhere = whom("sweep", "one.yaml", *command[2:], "--test-corpus", other)
    assert "| 1 | 6 | 1 |" in " ".join(elsewhere.stdout.split())

    # The study's own training, the broken one and its repeat: the rest came from DVC's cache.
    assert trainings.read_text().splitlines() == ["2 7", "0 7", "0 7"]
    assert users_files() == before
    experiments = run("git", "for-each-ref", "refs/exps").stdout
    assert "mine-short-seed-0" in experiments and "mine-usual-seed-0" in experiments
    assert not [path for path in Path(".dvc/tmp/sweeps").iterdir() if path.is_dir()]
