import os
import shutil
from pathlib import Path

import pytest

from pipeline.base.code import PACKAGES
from tests.helpers import ROOT, run, whom
from tests.stages.study.studies import QUICK, git, repro, set_params, small_corpus


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A study that has run once, with its corpus inside it and the videos kept out of git."""
    study = tmp_path_factory.mktemp("finished") / "a study"
    whom("init", study)
    small_corpus(study / "corpus")
    set_params(study, QUICK | {"corpus": "corpus"})
    spy = study.parent / "spy"
    spy.mkdir()
    shutil.copy(Path(__file__).with_name("spy.py"), spy / "sitecustomize.py")
    _, output = repro(study, env={"PYTHONPATH": f"{spy}{os.pathsep}{ROOT}", "SPY_ON": str(ROOT)})
    git(study, "add", "--all")
    git(study, "commit", "-m", "First run")
    assert "pcr: skipped" in output
    assert run("git", "status", "--porcelain", cwd=study).stdout == ""
    return study


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study", symlinks=True)


@pytest.fixture
def checkout(study):
    """The study with whom's code in it, as a clone of whom has it."""
    for package in PACKAGES:
        unwanted = shutil.ignore_patterns("__pycache__", "ready")
        shutil.copytree(ROOT / package, study / package, ignore=unwanted)
    (study / "whom.json").unlink()
    return study
