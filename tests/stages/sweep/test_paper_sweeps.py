"""Every built-in sweep, with the stages called in this process in place of DVC."""

import csv
import importlib
from contextlib import chdir
from pathlib import Path

import pytest

from pipeline.results.answers.table import read_predictions
from stages import layout
from stages.tools.study import make_study
from stages.tools.sweep import transfer
from stages.tools.sweep.overrides import overridden
from stages.tools.sweep.paper import SWEEPS
from stages.tools.sweep.run import run_sweep
from tests.models.tiny import SMALL_PAPER, tiny_language_model
from tests.pipeline.inputs.features.tiny import make_corpus, tiny_vision_model
from tests.stages.sweep.conftest import Runs, set_params

DATA_STAGES = ("scan", "transcripts", "split", "samples", "pose", "players", "windows", "features")
# The paper's column for one task, typed from its tables.
PUBLISHED = {
    "table2": ("sti", [65.8, 66.4, 66.9, 72.7, 72.4, 72.7, 73.1, 74.5, 65.8, 65.3, 64.6, 69.6]),
    "table3": ("pcr", [60.3, 58.2, 59.8, 65.9, 69.0, 68.6, 69.5, 73.0, 62.5, 61.1, 62.1, 67.6]),
    "table4": ("mpp", [54.6, 54.4, 53.1, 58.8, 59.9, 60.7, 60.6, 62.5, 55.7, 56.1, 55.3, 61.0]),
    "table5": ("sti", [65.8, 69.6, 70.2, 72.7]),
    "table6": ("sti", [40.2, 59.1, 72.7]),
    "table7": ("sti", [70.8, 72.7]),
    "table9": ("sti", [70.1, 72.7]),
    "table10": ("sti", [61.9, 70.5]),
    "appendix-c": ("sti", [66.3, 70.5, 72.7, 69.0, 69.5]),
    "appendix-d": ("sti", [71.3, 72.7, 71.5, 70.8]),
    "appendix-g": ("sti", [71.0, 72.7]),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("sweeps")
    for family in ("bert", "roberta", "electra"):
        tiny_language_model(root / family, family)
    make_corpus(root / "other", {"five": "train", "six": "test"}, benchmark="ego4d")
    make_study(root / "study", make_corpus(root / "corpus", benchmark="youtube"), "paper")
    small = {f"model.paper.{key}": size for key, size in SMALL_PAPER.items()}
    vision = {
        "features.frame_model": tiny_vision_model(root / "dinov2", "dinov2"),
        "features.crop_model": tiny_vision_model(root / "clip", "clip"),
    }
    brief = {"pose.backend": "builtin", "train.epochs": 1, "train.warmup_epochs": 1}
    set_params(root / "study", small | vision | brief)
    return root


def in_process(root, run):
    family = Path(run.variant.params.model.language_model).name.split("-")[0]
    local = {"model.language_model": str(root / family), "corpus": str(run.corpus)}
    params = overridden(run.variant.text, local).params
    (folder := root / "runs" / run.key).mkdir(parents=True, exist_ok=True)
    with chdir(folder):
        for stage in DATA_STAGES:
            importlib.import_module(f"stages.{stage}").run(params)
        for stage in ("train",) if run.test_corpus else ("train", "evaluate"):
            for task in run.tasks:
                importlib.import_module(f"stages.{stage}").run(params, task)
        if run.test_corpus:
            transfer.score_on(run.test_corpus, run.tasks)
        (task,) = run.tasks
        place = transfer.ANSWERS.parent if run.test_corpus else layout.EVALUATION / task
        return {task: read_predictions(place / "predictions.parquet")}


@pytest.mark.parametrize("number", SWEEPS)
def test_a_sweep_runs_to_its_table(root, monkeypatch, number):
    monkeypatch.chdir(root / "study")
    monkeypatch.setenv("WHOM_WORKERS", "1")
    monkeypatch.setattr("pipeline.results.answers.confusion.plot_confusion", lambda *_: None)
    sweep, (task, published) = SWEEPS[number], PUBLISHED[number]
    other = root / "other" if number == "table10" else None

    markdown, failed = run_sweep(
        sweep, Runs(lambda run: in_process(root, run)), seeds=1, tasks=[task], test_corpus=other
    )

    assert not failed
    assert "synthetic" in markdown and "selected on test" in markdown
    name = f"{sweep.name}-on-other" if other else sweep.name
    with (layout.SWEEPS / f"{name}.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [100 * float(row["paper_selected_on_test"]) for row in rows] == pytest.approx(published)
    for row in rows:
        assert (row["seeds"], row["samples"]) == ("1", "6" if other else "12")
        assert bool(row["difference"]) == bool(row["base"])
    assert (layout.SWEEPS / f"{name}.tex").read_text().count(r" \\") == len(published) + 1
