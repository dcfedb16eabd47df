"""Training with a card's answers mocked. The tensors stay on the CPU, in the GPU's precision."""

import json

import pytest
import torch

from models.core.saving import load_model
from pipeline.base import devices
from stages import (
    baseline,
    features,
    layout,
    players,
    pose,
    samples,
    scan,
    split,
    train,
    transcripts,
    windows,
)
from stages.tools.study import preset_path
from stages.tools.sweep.overrides import overridden
from tests.helpers import ROOT
from tests.models.tiny import SMALL_PAPER

CORPUS = ROOT / "tests/stored/v1/corpus"
BF16, FP16 = torch.bfloat16, torch.float16
# The half precision of each preset on a card with bf16, and on one without.
HALF_TYPES = {
    **dict.fromkeys(("paper", "paper-cpu", "paper-demo"), ({FP16}, {FP16})),
    **dict.fromkeys(("cpu", "demo", "gpu"), ({BF16}, {FP16})),
    **dict.fromkeys(("ready", "fine-tune"), (set(), set())),
}


def pretend_to_have_a_card(monkeypatch, has_bf16):
    monkeypatch.setattr(devices, "_cuda_works", lambda _: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "a mocked card")
    monkeypatch.setattr(torch.cuda, "set_device", lambda _: None)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: has_bf16)
    monkeypatch.setattr(torch.nn.Module, "to", lambda module, *_: module)
    monkeypatch.setattr("models.core.precision.cpu_has_bf16", lambda: False)


@pytest.mark.parametrize("has_bf16", [True, False])
@pytest.mark.parametrize("preset", sorted(path.stem for path in (ROOT / "presets").glob("*.yaml")))
def test_every_preset_trains_after_its_baseline(
    preset, has_bf16, encoders, request, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WHOM_WORKERS", "1")
    monkeypatch.delenv("WHOM_DEVICE", raising=False)
    short = {"corpus": str(CORPUS), "train.warmup_epochs": 1, "train.epochs": 1}
    small = {f"model.paper.{name}": size for name, size in SMALL_PAPER.items()} | {
        "model.language_model": encoders["roberta"],
        "model.max_tokens": 48,
        "model.reader.components": 8,
    }
    if preset == "fine-tune":
        request.getfixturevalue("ready_model")
        small = {}
    params = overridden(preset_path(preset).read_text(encoding="utf-8"), short | small).params
    for stage in (scan, transcripts, split, samples, pose, players, windows, features):
        stage.run(params)

    pretend_to_have_a_card(monkeypatch, has_bf16)
    types = set()

    def note_type(module, _inputs, output):
        if isinstance(module, torch.nn.Linear):
            types.add(output.dtype)

    baseline.run(params, "sti")
    with torch.nn.modules.module.register_module_forward_hook(note_type):
        train.run(params, "sti")

    assert "Training on cuda, a mocked card" in capsys.readouterr().err
    assert types - {torch.float32} == HALF_TYPES[preset][not has_bf16]
    assert json.loads((layout.TRAINING / "sti/metrics.json").read_text())["train_loss"] > 0
    weights = load_model(layout.MODEL / "sti").network.parameters()
    assert all(each.isfinite().all() and each.dtype == torch.float32 for each in weights)
