"""Calling a study's additions: what they are shown, and what is made of what they give back."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file

from models.core.additions import ADDITIONS, added_cues, added_function
from models.core.card import ModelCard
from models.core.epochs import Epochs, OnEpoch, validation_figures
from models.core.folders import COPY_AGAIN
from models.core.logits import OTHER_COLUMNS, Logits, labels_of, log_loss
from models.core.model import Model, OnProgress
from models.core.saving import WEIGHTS
from pipeline.base.errors import refuse
from pipeline.base.geometry import MIN_CONFIDENCE
from pipeline.base.skeleton import JOINT
from pipeline.inputs.example import Example
from pipeline.people.players.poses import State

Poses = dict[str, NDArray[np.float32]]  # by joint: (player, step, x y), NaN where it is not seen


def word_cues(card: ModelCard, examples: Sequence[Example]) -> NDArray[np.float32]:
    """(row, cue), with a row for each player of each example."""
    names = added_cues(card.model, "word_cue")
    cues = np.zeros((sum(each.sample.players for each in examples), len(names)), np.float32)
    for column, name in enumerate(names):
        cue = added_function(card.model, name, "word_cue")
        questions = [replace(each.sample, label=None) for each in examples]
        values = [cue(it, player) for it in questions for player in range(it.players)]
        cues[:, column] = _numbers(values, (len(cues),), name, "word_cue must give one number")
    return cues


def pose_cues(card: ModelCard, examples: Sequence[Example], steps: int) -> NDArray[np.float32]:
    """(row, step, cue), with the rows of `word_cues`. They are zero where there are no poses."""
    names = added_cues(card.model, "pose_cue")
    ends = np.cumsum([each.sample.players for each in examples])
    cues = np.zeros((ends[-1], steps, len(names)), np.float32)
    for column, name in enumerate(names):
        cue = added_function(card.model, name, "pose_cue")
        for example, end in zip(examples, ends, strict=True):
            if poses := _poses(card, example):
                question = replace(example.sample, label=None)
                values = [cue(question, poses, player) for player in range(question.players)]
                rule = "pose_cue must give one number for each step"
                cues[end - len(values) : end, :, column] = _numbers(
                    values, (len(values), steps), name, rule
                )
    return cues


def _poses(card: ModelCard, example: Example) -> Poses | None:
    if (window := example.window) is None or card.model.visual != "keypoints":
        return None
    # A buffered pose says where someone was, and not what they are doing.
    seen = (window.state == State.SEEN)[..., None] & (window.keypoints[..., 2] >= MIN_CONFIDENCE)
    points = np.where(seen[..., None], window.keypoints[..., :2], np.float32("nan"))
    return {joint: points[:, :, index] for joint, index in JOINT.items()}


def _numbers(values: Any, shape: tuple[int, ...], name: str, rule: str) -> NDArray[np.float32]:
    """What is not finite becomes zero."""
    try:
        array = np.array(values, np.float32)
    except (ValueError, TypeError):
        array = None
    if array is None or array.shape != shape:
        raise refuse(f"{ADDITIONS / name}.py", rule, "See docs/extending.md.")
    return np.nan_to_num(array, posinf=0, neginf=0)


class AddedModel(Model):
    """A kind that an addition defines by `fit` and `scores`. Its weights are named arrays."""

    @classmethod
    def build(cls, card: ModelCard) -> Self:
        if card.other_answers:
            cause = f"{card.model.kind} can answer only with a player"
            raise refuse("samples", cause, "Set everyone, nobody and absent to false.")
        return cls(card, torch.nn.Module())

    @classmethod
    def build_for_loading(cls, card: ModelCard, folder: Path) -> Self:
        model = cls.build(card)
        try:
            model._set_weights(load_file(folder / WEIGHTS))
        except (OSError, SafetensorError) as error:
            cause = f"the weights cannot be read ({error})"
            raise refuse(folder / WEIGHTS, cause, COPY_AGAIN) from None
        return model

    @property
    def device(self) -> torch.device:
        return torch.device("cpu")

    def logits(self, examples: Sequence[Example], on_progress: OnProgress | None = None) -> Logits:
        name, players = self.card.model.kind, max(each.sample.players for each in examples)
        scores = added_function(self.card.model, name, "scores")
        weights = {
            key.replace("/", "."): tensor.cpu().numpy()
            for key, tensor in self.network.state_dict().items()
        }
        logits = np.full((len(examples), players + OTHER_COLUMNS), -np.inf)
        for row, example in zip(logits, examples, strict=True):
            question = replace(example.sample, label=None)
            given = scores(question, _poses(self.card, example), weights)
            rule = "scores must give one number for each player"
            row[: question.players] = _numbers(given, (question.players,), name, rule)
        return logits

    def learn(self, train: Sequence[Example], val: Sequence[Example], on_epoch: OnEpoch) -> Epochs:
        assert self.card.train
        np.random.seed(self.card.train.seed)
        fit = added_function(self.card.model, self.card.model.kind, "fit")
        self.network = torch.nn.Module()
        self._set_weights(fit([(each.sample, _poses(self.card, each)) for each in train]))
        figures = {"train_loss": log_loss(self.logits(train), labels_of(train))}
        epochs = Epochs()
        epochs.add(
            figures | (validation_figures(self.logits(val), val) if val else {}), self.card.train
        )
        on_epoch(epochs.history[-1])
        return epochs

    def _set_weights(self, weights: dict[str, Any]) -> None:
        # torch allows no dot in a name, and a network's own names have them.
        for key, array in weights.items():
            self.network.register_buffer(key.replace(".", "/"), torch.as_tensor(array).clone())
