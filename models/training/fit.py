"""From labelled examples to a chosen, calibrated model."""

from collections.abc import Sequence
from pathlib import Path

import torch

from models.core.batched_model import BatchedModel
from models.core.calibration import SAMPLES_TO_CALIBRATE, calibrate
from models.core.card import ModelCard
from models.core.epochs import Epochs, OnEpoch
from models.core.folders import task_folders
from models.core.model import Model, Talks, build_model
from models.core.saving import load_model, weights_of
from models.core.settings import ModelSettings, TrainSettings
from models.training.resume import ResumeFile, run_fingerprint
from models.training.trainer import Trainer
from pipeline.base.errors import notice, refuse, warn
from pipeline.inputs.example import Example
from pipeline.inputs.feature_settings import IMAGE_VISUALS

_TURNS_MODEL = ModelSettings(kind="turns", visual="none")
_TURNS_TRAINING = TrainSettings(
    epochs=20, patience=4, select_by="loss", batch_size=64, learning_rate=3e-3, precision="fp32"
)


def fit(
    card: ModelCard,
    train: Sequence[Example],
    val: Sequence[Example],
    device: torch.device,
    on_epoch: OnEpoch = lambda _figures: None,
    linked: tuple[Talks, Talks] = ((), ()),
) -> Model:
    """Train the model that `card` describes. Test games have no way in here.

    `linked` are the training and the validation talks that have reply labels.
    """
    settings = card.train
    assert settings is not None
    torch.manual_seed(settings.seed)
    model = _starting_model(card, settings.init, train, bool(linked[0]))
    model.to(device)
    if model.card.links_replies and linked[0]:
        model.learn_replies(*linked)
    if not train:
        return model  # Only its replies are fine-tuned.
    if isinstance(model, BatchedModel):
        resume = ResumeFile(run_fingerprint(model.card, [*train, *val], weights_of(model.network)))
        title = f"Training {model.card.model.kind} on {card.task}"
        epochs = Trainer(model, train, val, settings, device).run(title, resume, on_epoch)
    else:
        epochs = model.learn(train, val, on_epoch)
    outcome = {
        "selection": _selection(epochs, settings, val),
        "temperature": calibrate(model.calibration_logits, val),
    }
    model.card = model.card.model_copy(update=outcome)
    notice(f"{card.task}, {card.model.kind}: {model.card.selection}")
    return model


def baseline_card(card: ModelCard) -> ModelCard:
    """The `turns` model on the same samples, to show beside `card`'s results."""
    assert card.train is not None
    training = _TURNS_TRAINING.model_copy(update={"seed": card.train.seed})
    return card.model_copy(update={"model": _TURNS_MODEL, "train": training})


def _starting_model(
    card: ModelCard, init: str | None, train: Sequence[Example], has_links: bool
) -> Model:
    if init is not None:
        folders = task_folders(Path(init).expanduser())
        if card.task in folders:
            return _to_fine_tune(card, folders[card.task])
        warn(f"{init} has no {card.task} model, so that task is trained from the start.")
    if card.links_replies and not has_links:
        notice("sti: no training game has reply labels, so the model does not link replies.")
        reader = card.model.reader.model_copy(update={"reply_model": None})
        card = card.model_copy(update={"model": card.model.model_copy(update={"reader": reader})})
    return build_model(_fitted_to_data(card, train))


def _fitted_to_data(card: ModelCard, train: Sequence[Example]) -> ModelCard:
    visual = card.model.visual
    if visual not in card.model.traits.visuals:
        return _without_visual(card)
    if visual in IMAGE_VISUALS:
        sizes = [each.features.shape[-1] for each in train if each.features is not None]
        if not sizes:
            cause = f"it is {visual}, but no training game has those features"
            raise refuse("model.visual", cause, "Add their videos or files, or change it.")
        data = card.data.model_copy(update={"features": card.data.features.with_revisions()})
        return card.model_copy(update={"feature_size": sizes[0], "data": data})
    if card.uses_poses and not card.heeds_attention and not any(each.window for each in train):
        notice(f"{card.task}: no training sample has poses, so the model reads text alone.")
        return _without_visual(card)
    return card


def _without_visual(card: ModelCard) -> ModelCard:
    return card.model_copy(update={"model": card.model.model_copy(update={"visual": "none"})})


def _to_fine_tune(card: ModelCard, folder: Path) -> Model:
    """The saved model's network stays as it is; its data and training settings are the new ones."""
    model = load_model(folder)
    saved = model.card
    if saved.feature_size and saved.model.visual != card.model.visual:
        fix = f"Set model.visual to {saved.model.visual}."
        raise refuse(folder, "this model needs image features that were not computed", fix)
    if saved.model.model_dump(exclude={"revision"}) != card.model.model_dump(exclude={"revision"}):
        notice(f"{card.task}: train.init is set, so the model settings are those of {folder}.")
    inherited = {
        "model": saved.model,
        "feature_size": saved.feature_size,
        "temperature": saved.temperature,
        "trained_on": card.trained_on.after(saved.trained_on),
    }
    model.adopt(card.model_copy(update=inherited))
    return model


def _selection(epochs: Epochs, settings: TrainSettings, val: Sequence[Example]) -> str:
    if epochs.best_epoch is None or not val:
        return (
            f"Kept the last epoch, {len(epochs.history)}, uncalibrated: "
            "no validation game has samples of this task."
        )
    games = len({example.sample.game for example in val})
    accuracy = epochs.history[epochs.best_epoch]["val_accuracy"]
    return (
        f"Kept epoch {epochs.best_epoch + 1} of {len(epochs.history)}, "
        f"by {settings.select_by} on {len(val)} samples of {games} validation game(s), "
        f"where it scores {accuracy:.1%}."
        + (" They are too few to calibrate on." if len(val) < SAMPLES_TO_CALIBRATE else "")
    )
