"""With a stand-in for the GPU."""

import pytest
import torch

from pipeline.base import devices
from pipeline.base.errors import InputError
from pipeline.base.machine import Machine
from pipeline.inputs.features.encoder import ImageEncoder
from tests.pipeline.inputs.features.tiny import tiny_vision_model


@pytest.fixture
def card_without_kernels(monkeypatch):
    def no_kernel(*size, device=None, ones=torch.ones, **options):
        if "cuda" not in str(device):
            return ones(*size, device=device, **options)
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", no_kernel)
    monkeypatch.setattr(devices, "_has_nvidia_gpu", lambda: True)


@pytest.mark.parametrize(("setting", "is_warned"), [("auto", True), ("cpu", False)])
def test_a_gpu_that_is_passed_over_gets_a_warning(card_without_kernels, capsys, setting, is_warned):
    machine = Machine(device=setting)
    devices.announce_device(devices.choose_device(machine), machine)
    said = capsys.readouterr().err
    assert "Training on cpu" in said and ("NVIDIA GPU" in said) == is_warned


def test_asking_for_such_a_gpu_is_refused(card_without_kernels):
    with pytest.raises(InputError, match="no cuda that it can use"):
        devices.choose_device(Machine(device="cuda"))


def test_image_features_pass_over_such_a_gpu_too(tmp_path, request):
    name = tiny_vision_model(tmp_path, "dinov2")
    request.getfixturevalue("card_without_kernels")
    assert ImageEncoder(name, "auto")._model.device.type == "cpu"
