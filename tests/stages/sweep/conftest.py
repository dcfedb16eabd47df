import shutil

import pytest

from stages import layout
from stages.tools.study import make_study
from stages.tools.sweep.overrides import overridden
from tests.pipeline.inputs.features.tiny import make_corpus


def set_params(study, overrides):
    path = study / layout.PARAMS
    path.write_text(overridden(path.read_text(), overrides).text)


@pytest.fixture(scope="session")
def new_study(tmp_path_factory):
    study = tmp_path_factory.mktemp("new") / "study"
    make_study(study, None, "demo")
    return study


@pytest.fixture
def study(new_study, tmp_path, monkeypatch):
    """A study of the tiny corpus, as the working folder."""
    study = shutil.copytree(new_study, tmp_path / "study")
    monkeypatch.chdir(study)
    set_params(study, {"corpus": str(make_corpus(tmp_path / "corpus", benchmark="youtube"))})
    return study


class Runs:
    """A runner that keeps in memory what `answer` gives for each run, by task."""

    def __init__(self, answer):
        self._answer, self._kept = answer, {}

    def answers(self, run, task):
        return self._kept.get((run.key, task))

    def baseline(self, run, task):
        return None

    def train(self, run):
        self._last = self._answer(run)
        return True

    def keep(self, run):
        self._kept |= {(run.key, task): self._last[task] for task in run.tasks}
