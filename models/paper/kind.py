"""The `paper` kind and its settings."""

from typing import TYPE_CHECKING, Self

from pydantic import Field, model_validator

from models.core.kind import Kind
from pipeline.base.settings import Settings

if TYPE_CHECKING:
    from models.core.model import Model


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


def _model_class() -> "type[Model]":
    from models.paper.model import PaperModel

    return PaperModel


PAPER = Kind(
    _model_class,
    PaperSettings,
    most_players=lambda settings: settings.max_players,
    gpu_precision="fp16",  # as the authors trained it
)
