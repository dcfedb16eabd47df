import pytest

from stages import layout
from stages.tools.study import make_study
from stages.tools.sweep.overrides import overridden
from tests.pipeline.inputs.features.tiny import make_corpus


def set_params(study, overrides):
    path = study / layout.PARAMS
    path.write_text(overridden(path.read_text(), overrides).text)


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A study of the tiny corpus, as the working folder."""
    make_study(tmp_path / "study", make_corpus(tmp_path / "corpus", benchmark="youtube"), "demo")
    monkeypatch.chdir(tmp_path / "study")
    return tmp_path / "study"
