"""What a saved model says of itself."""

from typing import Literal

from models.core.settings import ModelSettings, TrainSettings
from pipeline.base.settings import Settings
from pipeline.inputs.settings import DataSettings


class TrainedOn(Settings):
    corpus: str
    synthetic: bool = False
    games: list[str] = []  # noqa: RUF012 (pydantic copies defaults)
    samples: int = 0


class ModelCard(Settings):
    """model.json."""

    version: Literal[1] = 1
    task: str
    model: ModelSettings
    data: DataSettings
    trained_on: TrainedOn
    train: TrainSettings | None = None  # None for imported weights
    feature_size: int = 0  # of the image features, where the model takes them
    selection: str = ""  # how the epoch was chosen, as a sentence
    temperature: float = 1.0

    @property
    def feature_steps(self) -> int:
        return self.data.windows.steps if self.model.visual == "crops" else 1

    @property
    def uses_poses(self) -> bool:
        return self.model.visual in ("keypoints", "crops")

    @property
    def answers_everyone(self) -> bool:
        return self.task == "sti" and self.data.samples.everyone
