"""`whom init`, from the checkout and from a wheel."""

import sys

import pytest

from pipeline.base.errors import InputError
from stages.params import load_params
from stages.tools.study import make_study
from tests.helpers import ROOT, run
from tests.models.tiny import tiny_language_model
from tests.stages.study.studies import repro, set_params, small_corpus


def test_a_wheel_makes_a_study_that_runs_every_task(tmp_path):
    site, study = tmp_path / "site", tmp_path / "study"
    install = (sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation")
    run(*install, "--no-index", "--target", site, ROOT)
    assert (site / "stages" / "_study" / "dvc.yaml").is_file()
    run(site / "bin" / "whom", "init", study, cwd=tmp_path, env={"PYTHONPATH": str(site)})
    small = {"demo.games": 5, "demo.rendered_games": 0, "demo.lines": 30, "train.epochs": 1}
    set_params(study, small | {"model.language_model": tiny_language_model(tmp_path / "encoder")})
    repro(study)
    report = (study / "results" / "report.html").read_text()
    assert "Synthetic data." in report
    for row in ("with poses", "poses withheld", "turns, the baseline"):
        assert report.count(row) == 3


def test_init_takes_a_corpus_and_a_preset_into_an_empty_folder(tmp_path):
    corpus = small_corpus(tmp_path / "games: #1", rendered_games=0)
    (tmp_path / "study").mkdir()
    make_study(tmp_path / "study", corpus, "paper")
    params = load_params(tmp_path / "study" / "params.yaml")
    assert (params.corpus_folder, params.model.kind) == (corpus, "paper")
    assert run("git", "status", "--porcelain", cwd=tmp_path / "study").stdout == ""


def test_a_refused_init_changes_nothing(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for folder, corpus, preset, message in (
        (tmp_path, None, "demo", "not an empty folder"),
        (tmp_path / "new", None, "fast", "no preset 'fast'"),
        (tmp_path / "new", tmp_path, "demo", "no games.csv"),
    ):
        with pytest.raises(InputError, match=message):
            make_study(folder, corpus, preset)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
