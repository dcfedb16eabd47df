"""The kinds of model and their settings, by the name that `model.kind` gives."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

from pydantic import Field, model_validator

from pipeline.base.settings import Settings
from pipeline.inputs.feature_settings import Visual
from pipeline.talk.samples.types import TASKS


@dataclass(frozen=True)
class Kind:
    """What the rest of whom must know of a kind before it loads a network."""

    model: str  # its class, by name, so that reading settings loads neither it nor torch
    settings: type[Settings] | None = None  # the section `model.NAME` of params.yaml
    tasks: tuple[str, ...] = TASKS
    visuals: tuple[str, ...] = get_args(Visual)  # with any other, it reads text alone
    answers_sentences: bool = False  # it heeds `Question.sentence`
    does_without_poses: bool = False  # it is trained with its poses sometimes hidden
    poses_are_extra: bool = False  # its text part is trained alone, so lacks nothing without them
    is_baseline: bool = False  # it has no language model, and is scored beside the others
    takes_cues: bool = False  # it reads those of the study's additions
    gpu_precision: Literal["bf16", "fp16"] = "bf16"  # what `train.precision: auto` prefers
    # Raise it when a saved model of this kind would answer otherwise; older ones are then refused.
    method_version: int = 1
    most_players: Callable[[Any], int] | None = None  # from its section of the settings

    def model_class(self) -> Any:
        return pkgutil.resolve_name(self.model)


class PaperSettings(Settings):
    max_players: int = Field(default=6, ge=2)
    point_size: int = Field(default=64, ge=1)
    hidden_size: int = Field(default=512, ge=2, multiple_of=2)
    feedforward_size: int = Field(default=1024, ge=1)
    heads: int = Field(default=8, ge=1)
    visual_layers: int = Field(default=3, ge=1)
    fusion_layers: int = Field(default=2, ge=1)

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.hidden_size % self.heads:
            raise ValueError("hidden_size must be a multiple of heads")
        return self


class PointerSettings(Settings):
    hidden_size: int = Field(default=64, ge=1)
    name_draws: int = Field(default=1, ge=1)


class ReaderSettings(Settings):
    layers: int = Field(default=8, ge=1)
    components: int = Field(default=128, ge=1)
    hidden_size: int = Field(default=64, ge=2, multiple_of=2)
    members: int = Field(default=3, ge=1)
    recognised_share: float = Field(default=0.4, ge=0, le=1)
    planted_share: float = Field(default=0, ge=0, le=1)
    reply_model: str | None = None
    reply_revision: str | None = None
    reply_epochs: int = Field(default=2, ge=1)


KINDS = {
    "paper": Kind(
        "models.paper.model:PaperModel",
        PaperSettings,
        most_players=lambda settings: settings.max_players,
        gpu_precision="fp16",  # as the authors trained it
    ),
    "pointer": Kind(
        "models.pointer.model:PointerModel",
        PointerSettings,
        does_without_poses=True,
        takes_cues=True,
    ),
    "reader": Kind(
        "models.reader.model:ReaderModel",
        ReaderSettings,
        tasks=("sti", "pcr"),
        visuals=("keypoints", "none"),
        answers_sentences=True,
        does_without_poses=True,
        poses_are_extra=True,
    ),
    "turns": Kind(
        "models.pointer.model:PointerModel", visuals=("none",), is_baseline=True, takes_cues=True
    ),
}
ADDED_KIND = Kind("models.core.added:AddedModel", visuals=("keypoints", "none"))
