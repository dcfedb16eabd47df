"""The `model` and `train` sections of params.yaml, where each key is explained."""

from typing import Literal, Self

from pydantic import Field, model_validator

from pipeline.base.settings import Settings
from pipeline.inputs.feature_settings import Visual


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


class ModelSettings(Settings):
    kind: Literal["paper", "pointer", "turns"] = "paper"
    language_model: str = Field(default="google-bert/bert-base-uncased", min_length=1)
    max_tokens: int = Field(default=512, ge=16)
    visual: Visual = "keypoints"
    gaze: bool = True
    gesture: bool = True
    scoring_precision: Literal["fp32", "auto"] = "fp32"
    paper: PaperSettings = PaperSettings()
    pointer: PointerSettings = PointerSettings()

    @model_validator(mode="after")
    def _keeps_some_joints(self) -> Self:
        if self.visual == "keypoints" and not (self.gaze or self.gesture):
            raise ValueError("gaze and gesture are both off; for no poses, set visual to none")
        return self


class TrainSettings(Settings):
    seed: int = Field(default=0, ge=0)
    warmup_epochs: int = Field(default=0, ge=0)
    epochs: int = Field(default=10, ge=1)
    patience: int | None = Field(default=None, ge=1)
    select_by: Literal["accuracy", "loss"] = "accuracy"
    batch_size: int = Field(default=16, ge=2)
    learning_rate: float = Field(default=5e-5, gt=0)
    language_learning_rate: float = Field(default=5e-6, ge=0)
    schedule: Literal["constant", "linear"] = "constant"
    frozen_layers: int = Field(default=0, ge=0)
    permute: bool = True
    mirror: bool = True
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    init: str | None = None
