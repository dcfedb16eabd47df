"""The `pointer` kind and its settings, and `turns`: the same network with no words or poses."""

from typing import TYPE_CHECKING

from pydantic import Field

from models.core.kind import Kind
from pipeline.base.settings import Settings

if TYPE_CHECKING:
    from models.core.model import Model


class PointerSettings(Settings):
    hidden_size: int = Field(default=64, ge=1)
    name_draws: int = Field(default=1, ge=1)


def _model_class() -> "type[Model]":
    from models.pointer.model import PointerModel

    return PointerModel


POINTER = Kind(_model_class, PointerSettings, does_without_poses=True)
TURNS = Kind(_model_class, visuals=("none",), is_baseline=True)
