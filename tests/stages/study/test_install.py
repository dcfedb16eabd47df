"""`whom init` and `import whom`, from the checkout and from a wheel."""

import shutil
import sys

import pytest
from dvc.config import Config
from dvc_studio_client.config import get_studio_config

from pipeline.base.errors import InputError
from pipeline.base.machine import corpus_place
from pipeline.base.version import VERSION
from stages.params import load_params
from stages.tools.study import make_study
from tests.helpers import ROOT, run, whom
from tests.models.tiny import tiny_language_model
from tests.models.use.recordings import TALK, meeting, untrained
from tests.stages.study.studies import repro, set_params, small_corpus


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Where the wheel is installed."""
    site = tmp_path_factory.mktemp("site")
    install = (sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation")
    run(*install, "--no-index", "--target", site, ROOT)
    return site


def init_from(site, study):
    run(site / "bin" / "whom", "init", study, cwd=study.parent, env={"PYTHONPATH": str(site)})
    return study


def python(code, site, cwd):
    return run(sys.executable, "-c", code, cwd=cwd, env={"PYTHONPATH": str(site)}).stdout


def test_import_whom_goes_from_a_transcript_to_a_network(site, tmp_path):
    meeting(tmp_path / "talk.vtt")
    untrained(tmp_path / "model")
    code = """
import whom
answers = whom.predict("talk.vtt", model="model", all_lines=True)
print(whom.__file__, whom.__version__, round(whom.network(answers).edges.lines.sum()))
"""
    said = python(code, site, tmp_path).split()
    assert said == [str(site / "whom.py"), VERSION, str(len(TALK))]
    assert whom("--version").stdout == f"whom {VERSION}\n"


@pytest.mark.parametrize(
    ("module", "shadow"),
    [
        ("whom", "models/__init__.py"),
        ("whom", "pipeline.py"),
        ("whom", "stages/__init__.py"),
        ("stages.api", "models.py"),
    ],
)
def test_a_package_of_the_users_that_shadows_ours_is_named(site, tmp_path, module, shadow):
    (tmp_path / shadow).parent.mkdir(exist_ok=True)
    (tmp_path / shadow).touch()
    code = f"try: import {module}\nexcept ImportError as error: print(error)"
    assert f"{shadow} shadows whom's own package" in python(code, site, tmp_path)


def test_a_folder_of_weights_called_models_shadows_nothing(site, tmp_path):
    (tmp_path / "models").mkdir()
    assert python("import stages, models; print(models.__file__)", site, tmp_path).startswith(
        str(site)
    )


def test_a_study_uses_the_installed_ready_model_and_notices_a_new_one(site, tmp_path):
    site = shutil.copytree(site, tmp_path / "site")
    ready = untrained(site / "models" / "ready")
    study = init_from(site, tmp_path / "study")
    assert not list(study.rglob("*.safetensors"))
    corpus = small_corpus(tmp_path / "corpus", rendered_games=0)
    set_params(study, {"corpus": str(corpus), "train.init": "ready"})

    def scanned():
        python("from stages.cli import app; app(['run', 'scan'])", site, study)
        return (study / "work" / "scan" / "training-models.parquet").read_bytes()

    first = scanned()
    shutil.rmtree(ready / "pcr")
    assert scanned() != first


def test_a_wheel_makes_a_study_that_runs_every_task(site, tmp_path):
    study = init_from(site, tmp_path / "study")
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
    assert (params.corpus, params.model.kind) == ("corpora/games: #1", "paper")
    assert corpus_place(params.corpus, tmp_path / "study") == corpus
    assert run("git", "status", "--porcelain", cwd=tmp_path / "study").stdout == ""


def test_a_new_study_is_a_few_files_and_git_takes_no_face_or_voice(tmp_path):
    make_study(study := tmp_path / "study", None, "demo")
    for name in ("a.MTS", "docs/b.wma", "meeting.who.html", "c.HEIC", "videos/d.any"):
        (study / name).parent.mkdir(exist_ok=True)
        (study / name).touch()
    files = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=study).stdout
    assert files == run("git", "ls-files", cwd=study).stdout
    assert len(files.split()) <= 15 and ".py" not in files


def test_a_studio_token_on_the_machine_is_not_used(tmp_path, monkeypatch):
    make_study(tmp_path / "study", None, "demo")
    monkeypatch.setenv("DVC_STUDIO_TOKEN", "made-up")
    monkeypatch.setenv("DVC_STUDIO_REPO_URL", "made-up")
    monkeypatch.delenv("DVC_STUDIO_OFFLINE")  # whom sets it, but `dvc` runs without whom
    assert get_studio_config(dvc_studio_config={})
    assert not get_studio_config(dvc_studio_config=Config(tmp_path / "study/.dvc")["studio"])


def test_a_refused_init_changes_nothing(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for folder, corpus, preset, message in (
        (tmp_path, None, "demo", "exists already"),
        (tmp_path / "new", None, "fast", "no preset 'fast'"),
        (tmp_path / "new", tmp_path, "demo", "no games.csv"),
    ):
        with pytest.raises(InputError, match=message):
            make_study(folder, corpus, preset)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
