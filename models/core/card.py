"""What a saved model says of itself."""

from typing import Literal

from models.core.settings import ModelSettings, TrainSettings
from pipeline.base.settings import Settings
from pipeline.inputs.settings import DataSettings
from pipeline.talk.transcripts.types import ABSENT, EVERYONE, NOBODY


class TrainedOn(Settings):
    corpus: str
    synthetic: bool = False
    games: list[str] = []  # noqa: RUF012 (pydantic copies defaults)
    samples: int = 0


class ModelCard(Settings):
    """model.json."""

    version: Literal[1, 2] = 2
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
    def other_answers(self) -> tuple[int, ...]:
        """The labels that this model can answer with, besides the players."""
        samples = self.data.samples
        allowed = {
            "sti": {EVERYONE: samples.everyone, NOBODY: samples.nobody},
            "pcr": {ABSENT: samples.absent},
        }
        return tuple(label for label, is_on in allowed.get(self.task, {}).items() if is_on)
