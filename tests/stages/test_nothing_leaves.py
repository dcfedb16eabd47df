"""Once the models are on this machine, no command tries the network."""

import os
import shutil
import socket
from pathlib import Path

import pytest

from pipeline.base.errors import InputError
from pipeline.base.hub import CONFIG, TOKENIZER, WEIGHTS, HubModel
from pipeline.inputs.feature_settings import image_model
from pipeline.people.pose.builtin.model_files import detr_file, mesh_file, model_folder
from pipeline.results.hidden_names import NAME_MODEL
from tests.helpers import ROOT, lacking, run, whom
from tests.models.use.recordings import meeting
from tests.pipeline.talk.speech.sounds import TINY, need_speech_models, write_wav
from tests.stages.study.studies import set_params, small_corpus

# One process runs them all, so that torch is imported once.
_RUN = """
import sys
from stages.cli import app
for command in sys.argv[1:]:
    if command.startswith("from "):
        exec(command)
    else:
        assert not app(command.split(), standalone_mode=False), command
"""
WITH_MODELS = [
    "predict talk.vtt -o answers.csv --pseudonyms key.csv",
    f"transcribe talk.wav -o heard.vtt --speakers 1 --language en --model {TINY.model}",
    "track corpus/videos/game-01.mp4 --players A|B --pose-fps 0.5 -o poses.parquet",
    "from pipeline.base.machine import load_machine; folder = load_machine().pose_models",
    "from pipeline.people.lips.mesh import FaceMesh; FaceMesh(folder)",
    "from pipeline.people.pose.builtin.model_files import detr_file; assert detr_file(folder)",
]
STAGES = (
    *("validate", "demo", "scan", "speech", "transcripts", "split", "samples", "pose", "lips"),
    *("players", "identities", "windows", "features", "train sti", "evaluate sti"),
)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, ready_model):
    """This also puts every model that is used here into its cache."""
    need_speech_models()
    from benchmarks.spoken_game import RATE, say

    language = HubModel(
        "sentence-transformers/all-MiniLM-L6-v2", None, [CONFIG, TOKENIZER, WEIGHTS]
    )
    try:
        for model in (NAME_MODEL, language, image_model("facebook/dinov2-small")):
            model.folder()
        model_folder(None), mesh_file(None), detr_file(None)
    except InputError as error:
        lacking(f"the models: {error}")
    folder = tmp_path_factory.mktemp("inputs")
    meeting(folder / "talk.vtt")
    write_wav(folder / "talk.wav", say("Did you take my card from the table?", 0), RATE)
    small_corpus(folder / "corpus")
    return folder


@pytest.fixture
def offline(tmp_path):
    """Runs commands with the network refused, and gives what they tried."""
    (hook := tmp_path / "hook").mkdir()
    shutil.copy(Path(__file__).with_name("no_sockets.py"), hook / "sitecustomize.py")
    (log := tmp_path / "tries.txt").touch()
    variables = {
        "PYTHONPATH": f"{hook}{os.pathsep}{ROOT}",
        "SOCKET_LOG": str(log),
        "WHOM_CACHE": str(tmp_path / "store"),
        "WHOM_WORKERS": "1",
        "DVC_STUDIO_TOKEN": "made-up",
    }

    def run_offline(folder, *commands, **more):
        run("python", "-c", _RUN, *commands, cwd=folder, env=variables | more)
        return log.read_text()

    return run_offline


@pytest.fixture(autouse=True)
def as_in_a_new_shell(monkeypatch):
    for name in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    for name in ("DVC_NO_ANALYTICS", "DVC_STUDIO_OFFLINE"):
        monkeypatch.delenv(name, raising=False)


def test_a_try_is_seen(offline, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connects = f"socket().connect({server.getsockname()})"
        script = f"from socket import socket\ntry: {connects}\nexcept OSError: pass"
        assert "socket.connect" in offline(tmp_path, script)


def test_with_the_models_cached_no_command_tries_the_network(inputs, offline, tmp_path):
    study = tmp_path / "study"
    assert not offline(tmp_path, "init study")
    shutil.copytree(inputs, study, dirs_exist_ok=True)
    (study / "corpus/videos/game-01.mp4").rename(study / "game.mp4")
    set_params(study, {"corpus": "corpus", "train.epochs": 1, "train.warmup_epochs": 0})
    assert not offline(
        study,
        *(command.replace("corpus/videos/game-01", "game") for command in WITH_MODELS),
        "review talk.vtt",
        "network answers.csv",
        "spot-check answers.csv -o sample.csv",
        "check corpus",
        "convert corpus/transcripts/game-01.txt -o copy.csv",
        "agreement corpus/transcripts/game-01.txt copy.csv",
        "import name-labels corpus labelled",
        *(f"run {stage}" for stage in STAGES),
        "evaluate results/model corpus --split all",
        "push-check",
        "from pipeline.inputs.features.encoder import ImageEncoder\n"
        "ImageEncoder('facebook/dinov2-small', 'cpu')",
    )


def test_the_folder_of_models_is_all_that_a_new_machine_needs(inputs, offline, tmp_path):
    only = [f"--only={job}" for job in ("ready", "pseudonyms", "pose", "speech")]
    whom("fetch-models", tmp_path / "fetched", *only, "--whisper", TINY.model)
    models = (tmp_path / "fetched").rename(tmp_path / "models")
    assert not any(path.is_symlink() for path in models.rglob("*"))
    work = shutil.copytree(inputs, tmp_path / "work")
    (work / "local.yaml").write_text("models: ../models\n")
    names = ("HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE")
    assert not offline(work, *WITH_MODELS, **dict.fromkeys(names, str(tmp_path / "home")))
    assert "card" in (work / "heard.vtt").read_text()
    shutil.rmtree(models)  # It is over a gigabyte.
