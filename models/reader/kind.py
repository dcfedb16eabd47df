"""The `reader` kind and its settings."""

from typing import TYPE_CHECKING

from pydantic import Field

from models.core.kind import Kind
from pipeline.base.settings import Settings

if TYPE_CHECKING:
    from models.core.model import Model


class ReaderSettings(Settings):
    layers: int = Field(default=8, ge=1)
    components: int = Field(default=128, ge=1)
    hidden_size: int = Field(default=64, ge=2, multiple_of=2)
    members: int = Field(default=3, ge=1)
    recognised_share: float = Field(default=0.4, ge=0, le=1)


def _model_class() -> "type[Model]":
    from models.reader.model import ReaderModel

    return ReaderModel


READER = Kind(
    _model_class,
    ReaderSettings,
    tasks=("sti", "pcr"),
    visuals=("keypoints", "none"),
    answers_sentences=True,
    does_without_poses=True,
    poses_are_extra=True,
)
