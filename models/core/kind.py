from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

from pipeline.base.settings import Settings
from pipeline.inputs.feature_settings import Visual
from pipeline.talk.samples.types import TASKS

if TYPE_CHECKING:
    from models.core.model import Model


@dataclass(frozen=True)
class Kind:
    """What the rest of whom must know of a kind before it loads a network."""

    model_class: Callable[[], "type[Model]"]  # imports it
    settings: type[Settings] | None = None  # the section `model.NAME` of params.yaml
    tasks: tuple[str, ...] = TASKS
    visuals: tuple[str, ...] = get_args(Visual)  # with any other, it reads text alone
    answers_sentences: bool = False  # it heeds `Question.sentence`
    does_without_poses: bool = False  # it is trained with its poses sometimes hidden
    poses_are_extra: bool = False  # its text part is trained alone, so lacks nothing without them
    is_baseline: bool = False  # it has no language model, and is scored beside the others
    gpu_precision: Literal["bf16", "fp16"] = "bf16"  # what `train.precision: auto` prefers
    # Raise it when a saved model of this kind would answer otherwise; older ones are then refused.
    method_version: int = 1
    most_players: Callable[[Any], int] | None = None  # from its section of the settings
