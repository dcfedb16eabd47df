"""The checkpoints released by Lee et al. (2024) to saved models."""

import pickle
import re
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from models.core.card import ModelCard, TrainedOn
from models.core.saving import CARD, save_model
from models.core.settings import ModelSettings
from models.paper.model import PaperModel
from pipeline.base.errors import refuse, warn
from pipeline.base.files import check_unused
from pipeline.inputs.settings import DataSettings
from pipeline.inputs.windows.settings import WindowSettings
from pipeline.people.players.settings import PlayerSettings
from pipeline.sources.importers.folders import SUBSETS
from pipeline.talk.samples.settings import SampleSettings
from pipeline.talk.samples.types import TASKS

_LANGUAGE_MODELS = {
    "bert": "google-bert/bert-base-uncased",
    "roberta": "FacebookAI/roberta-base",
    "electra": "google/electra-base-discriminator",
}
_DATA = DataSettings(
    players=PlayerSettings(buffer="reference"),
    samples=SampleSettings(context_before=5, context_after=5),
    windows=WindowSettings(length=3.0, offset=-1.0),
)
# The authors' module, then ours. Their kinesics encoder has layers that only permute axes.
_MODULES = {
    "convers_encoder": "language",
    "convers_fc.0": "language_output",
    "coordinate_fc": "visual.point_encoder",
    **{
        f"speaker_encoder.{theirs}": f"visual.kinesics_encoder.{ours}"
        for theirs, ours in ((0, 0), (2, 1), (5, 3), (7, 4), (10, 6), (12, 7), (15, 9))
    },
    "position_encoder": "visual.position_encoder",
    "onehot_encoder.0": "visual.speaker_encoder",
    "position_fc.0": "visual.position_output",
    "visual_trans": "visual.transformer",
    "cls_token": "aggregate_token",
    "multi_trans": "fusion",
    "multi_trans_pre": "warmup_fusion",
    "classifier.0": "classifier",
}
# The pooler is never read, and older transformers saved constant indices among the weights.
_UNUSED = re.compile(r"convers_encoder\.(pooler\..*|embeddings\.(position|token_type)_ids)")
_DOWNLOAD = "Give one of the authors' .pt files, downloaded whole."


def import_checkpoint(
    source: Path, destination: Path, task: str | None = None, language_model: str | None = None
) -> Path:
    """Add one task to the model folder `destination`, and return that task's folder."""
    if not source.is_file():
        raise refuse(source, "there is no such file", _DOWNLOAD)
    task = _task(source, task)
    if destination.is_file() or (destination / CARD).exists():
        raise refuse(destination, "this is not a folder of tasks", "Name a new or a model folder.")
    check_unused(destination / task)
    weights = _read_weights(source)
    family = _family(weights)
    benchmark = _named_in(source, SUBSETS)
    card = ModelCard(
        task=task,
        model=ModelSettings.model_validate(
            {
                "kind": "paper",
                "language_model": language_model or _LANGUAGE_MODELS[family],
                "paper": {"max_players": len(weights["classifier.0.bias"])},
            }
        ),
        data=_DATA,
        trained_on=TrainedOn(corpus=f"the authors' {benchmark or 'released'} benchmark"),
        selection="The authors' code keeps the epoch with the best accuracy on their test games.",
    )
    model = PaperModel.assemble(card, card.model.language_model, pretrained=False)
    _load(model, weights, family, source)
    save_model(model, destination / task)
    return destination / task


def _named_in(source: Path, choices: tuple[str, ...]) -> str | None:
    """The released files are named like youtube_STI_bert.pt."""
    found = set(re.split(r"[\W_]+", source.stem.lower())) & set(choices)
    return found.pop() if len(found) == 1 else None


def _task(source: Path, given: str | None) -> str:
    named = _named_in(source, TASKS)
    if given and named and given != named:
        warn(f"{source}: its name says {named}, and it is imported as {given}.")
    if not (task := given or named):
        raise refuse(source, "its name does not say its task", "Add --task sti, pcr or mpp.")
    return task


def _read_weights(source: Path) -> dict[str, Tensor]:
    try:
        with warnings.catch_warnings(action="ignore"):
            content = torch.load(source, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        cause = "it is not a checkpoint, or holds more than weights and so could run code"
        raise refuse(source, cause, _DOWNLOAD) from None
    except Exception as error:  # A damaged file can raise anything.
        cause = f"this is not a whole PyTorch checkpoint ({type(error).__name__})"
        raise refuse(source, cause, _DOWNLOAD) from None
    weights = content.get("model") if isinstance(content, dict) else None
    if not (
        isinstance(weights, dict)
        and all(isinstance(key, str) and isinstance(each, Tensor) for key, each in weights.items())
        and weights.get("classifier.0.bias", torch.empty(0)).shape[:1] > (1,)
    ):
        raise refuse(source, "it does not hold the authors' network under `model`", _DOWNLOAD)
    return weights


def _family(weights: dict[str, Tensor]) -> str:
    """Only RoBERTa has a single token type, and only ELECTRA has no pooler."""
    token_types = weights.get("convers_encoder.embeddings.token_type_embeddings.weight")
    if token_types is not None and token_types.shape[:1] == (1,):
        return "roberta"
    return "bert" if "convers_encoder.pooler.dense.weight" in weights else "electra"


def _our_name(key: str) -> str:
    for theirs, ours in _MODULES.items():
        if f"{key}.".startswith(f"{theirs}."):
            return ours + key.removeprefix(theirs)
    return key


def _load(model: PaperModel, weights: dict[str, Tensor], family: str, source: Path) -> None:
    language: Any = model.network.language
    name = model.card.model.language_model
    if language.config.model_type != family:
        cause = f"its language model is {family}, and {name} is {language.config.model_type}"
        raise refuse(source, cause, f"Give a copy of {_LANGUAGE_MODELS[family]}.")
    wanted = model.network.state_dict()
    keys = {_our_name(key): key for key in weights if not _UNUSED.fullmatch(key)}
    problems = [f"nothing gives {ours}" for ours in wanted if ours not in keys]
    for ours, key in keys.items():
        if ours not in wanted:
            problems.append(f"{key!r} is not part of it")
        elif (shape := list(weights[key].shape)) != list(wanted[ours].shape):
            problems.append(f"{key} is {shape}, not {list(wanted[ours].shape)}")
        elif not weights[key].isfinite().all():
            problems.append(f"{key} is not finite")
    if problems:
        more = f", and {len(problems) - 1} more" if problems[1:] else ""
        cause = f"it does not fit the paper's network on {name}: {problems[0]}{more}"
        raise refuse(source, cause, _DOWNLOAD)
    model.network.load_state_dict({ours: weights[key] for ours, key in keys.items()})
