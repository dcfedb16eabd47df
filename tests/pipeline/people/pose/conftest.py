import pytest

from pipeline.base.errors import InputError
from pipeline.base.machine import load_machine
from pipeline.people.pose.builtin.model_files import detr_file, model_folder
from tests.helpers import lacking


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "store"))
    return tmp_path / "store" / "pose"


@pytest.fixture(scope="session")
def models():
    try:
        return model_folder(load_machine().pose_models)
    except InputError as error:
        lacking(f"the pose models: {error}")


@pytest.fixture(scope="session")
def slow_detector(models):
    if detr_file(models) is None:
        lacking("facebook/detr-resnet-50")
