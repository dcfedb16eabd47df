"""A model on disk: a folder per task, with model.json, weights.safetensors and its extras."""

import shutil
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from models.core.folders import CARD, COPY_AGAIN, STUDY_COMMAND, read_card
from models.core.model import Model
from pipeline.base.errors import refuse
from pipeline.base.files import atomic_folder, write_json
from pipeline.base.version import VERSION

WEIGHTS = "weights.safetensors"


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """Each tensor once, under the first of its names: a mask head shares the embeddings."""
    unique: dict[int, tuple[str, Tensor]] = {}
    for name, tensor in network.state_dict(keep_vars=True).items():
        unique.setdefault(id(tensor), (name, tensor))
    return {name: tensor.detach() for name, tensor in unique.values()}


def save_model(model: Model, folder: Path) -> None:
    """Write one task's folder."""
    code = {
        "whom": VERSION,
        "method_version": model.card.model.traits.method_version,
    }
    model.card = model.card.model_copy(update=code)
    with atomic_folder(folder) as partial:
        write_json(partial / CARD, model.card.model_dump())
        weights = {
            name: model.as_saved(name, each).contiguous()
            for name, each in weights_of(model.network).items()
        }
        save_file(weights, partial / WEIGHTS)
        # safetensors makes its file private, which would break sharing.
        shutil.copymode(partial / CARD, partial / WEIGHTS)
        model.save_extras(partial)


def load_model(folder: Path, device: torch.device | str = "cpu") -> Model:
    """Open one task's folder."""
    card = read_card(folder)
    model = card.model.traits.model_class().build_for_loading(card, folder)
    path = folder / WEIGHTS
    try:
        weights = load_file(path)
    except (OSError, SafetensorError) as error:
        raise refuse(path, f"the weights cannot be read ({error})", COPY_AGAIN) from None
    if _shapes(weights) != _shapes(weights_of(model.network)):
        # Cards of the first format do not say whether their study's code was edited.
        fix = (
            f"{COPY_AGAIN} Was its code edited? {STUDY_COMMAND}"
            if card.version == 1
            else COPY_AGAIN
        )
        raise refuse(path, f"these weights do not fit the model in {CARD}", fix)
    model.network.load_state_dict(weights, strict=False)
    model.to(device)
    model.network.eval()
    return model


def _shapes(weights: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in weights.items()}
