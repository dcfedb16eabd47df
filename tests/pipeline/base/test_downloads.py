import hashlib
import shutil
import zipfile

import huggingface_hub
import pytest

from pipeline.base import wheel_files
from pipeline.base.errors import InputError
from pipeline.base.hub import CONFIG, TOKENIZER, WEIGHTS, HubModel
from pipeline.base.wheel_files import WheelFiles

COMMIT = "c" * 40
MODEL = HubModel("maker/tiny", "main", [CONFIG, TOKENIZER, WEIGHTS])
NEEDED = {"config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"}


class Hub:
    """Stands in for the Hub's client, and fills its cache as that does."""

    def __init__(self, cache):
        self.cache, self.requests, self.drops_at = cache, [], None

    def list_repo_files(self, name, revision):
        self.requests.append(name)
        return [*sorted(NEEDED), "pytorch_model.bin", "onnx/tokenizer.json", "code.py"]

    def hf_hub_download(self, name, file, revision):
        self.requests.append(file)
        if file == self.drops_at:
            raise ConnectionError("the line dropped")
        for place, text in ((f"refs/{revision}", COMMIT), (f"snapshots/{COMMIT}/{file}", file)):
            path = self.cache / "models--maker--tiny" / place
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return str(path)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path / "cache")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(hub.cache))
    for name in ("list_repo_files", "hf_hub_download"):
        monkeypatch.setattr(huggingface_hub, name, getattr(hub, name))
    return hub


def test_only_what_is_needed_is_downloaded_and_only_once(hub):
    folder = MODEL.folder()
    assert folder.name == COMMIT and {path.name for path in folder.iterdir()} == NEEDED
    hub.requests.clear()
    assert MODEL.folder() == HubModel(MODEL.name, COMMIT, [WEIGHTS]).folder() == folder
    assert not hub.requests


@pytest.mark.parametrize("file", sorted(NEEDED))
def test_an_interrupted_download_is_finished_by_the_next_run(hub, file):
    hub.drops_at = file
    with pytest.raises(InputError, match=r"out of reach.*whom fetch-models"):
        MODEL.folder()
    hub.drops_at = None
    assert {path.name for path in MODEL.folder().iterdir()} == NEEDED


def test_a_copy_in_the_folder_of_models_serves_without_the_cache(hub, tmp_path, monkeypatch):
    MODEL.copy_into(tmp_path / "models")
    shutil.rmtree(hub.cache)
    hub.requests.clear()
    monkeypatch.setenv("WHOM_MODELS", str(tmp_path / "models"))
    assert {path.read_text() for path in MODEL.folder().iterdir()} == NEEDED
    assert not hub.requests


def test_a_wheel_is_fetched_where_there_is_no_pip(tmp_path, monkeypatch):
    project = tmp_path / "index" / "nets"
    project.mkdir(parents=True)
    name = "nets-1.0-cp311-cp311-manylinux_2_28_x86_64.whl"
    with zipfile.ZipFile(project / name, "w") as wheel:
        wheel.writestr("nets/data/net.bin", "weights")
    (project / "index.html").write_text(f'<a href="{name}">{name}</a>')
    monkeypatch.setenv("PIP_INDEX_URL", project.parent.as_uri())
    monkeypatch.setattr(wheel_files, "find_spec", lambda _: None)
    monkeypatch.setattr(wheel_files, "user_cache_path", lambda _: tmp_path / "cache")
    sha256 = {"net.bin": hashlib.sha256(b"weights").hexdigest()}
    with pytest.raises(InputError, match="could not be downloaded"):
        WheelFiles("the net", "nets==2.0", 1, sha256, "pose_models").folder(None)
    WheelFiles("the net", "nets==1.0", 1, sha256, "pose_models").copy_into(tmp_path / "models")
    assert (tmp_path / "models" / "net.bin").read_text() == "weights"
