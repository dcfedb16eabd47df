"""What a saved model says of itself."""

from typing import Literal, Self

from pydantic import Field

from models.core.settings import ModelSettings, TrainSettings
from pipeline.base.hub import HubModel
from pipeline.base.settings import Settings
from pipeline.corpus.types import Rules
from pipeline.inputs.settings import DataSettings


class Source(Settings):
    """A corpus that a model learnt from, as its corpus.json describes it."""

    name: str
    synthetic: bool = False
    synthetic_poses: bool = False
    source: str = ""
    licence: str = ""
    credit: str = ""


class TrainedOn(Settings):
    """All that a model has seen, before any fine-tuning too."""

    corpus: str  # the last one
    synthetic: bool = False
    games: list[str] = Field(default_factory=list)
    val_games: list[str] = Field(default_factory=list)
    samples: int = 0
    sources: list[Source] = Field(default_factory=list)

    @property
    def corpora(self) -> list[str]:
        return [source.name for source in self.sources] or [self.corpus]

    def after(self, parent: Self) -> Self:
        """What a model has seen that started from `parent`."""
        sources = [
            source
            for each in (parent, self)
            for source in each.sources or [Source(name=each.corpus, synthetic=each.synthetic)]
        ]
        both = {
            "synthetic": parent.synthetic or self.synthetic,
            "games": sorted({*parent.games, *self.games}),
            "val_games": sorted({*parent.val_games, *self.val_games}),
            "samples": parent.samples + self.samples,
            "sources": list(dict.fromkeys(sources)),
        }
        return self.model_copy(update=both)


class ModelCard(Settings):
    """model.json."""

    version: Literal[1, 2, 3] = 3
    task: str
    model: ModelSettings
    data: DataSettings
    trained_on: TrainedOn
    train: TrainSettings | None = None  # None for imported weights
    feature_size: int = 0  # of the image features, where the model takes them
    selection: str = ""  # how the epoch was chosen, as a sentence
    temperature: float = 1.0
    rules: Rules = "whom"  # of the corpus, which shaped its input
    whom: str = "0.1.0"  # the release that made it; that one did not say
    method_version: int = 1  # of its kind
    edited_code: dict[str, str] = Field(default_factory=dict)  # only whom 0.2 filled it

    @property
    def is_calibrated(self) -> bool:
        return self.temperature != 1

    @property
    def feature_steps(self) -> int:
        return self.data.windows.steps if self.model.visual == "crops" else 1

    @property
    def uses_poses(self) -> bool:
        return self.model.visual in ("keypoints", "crops")

    @property
    def heeds_attention(self) -> bool:
        """Whether it adds who looks at whom to its answers, which needs no training with poses."""
        is_able = self.task == "sti" and self.model.traits.poses_are_extra
        return is_able and self.uses_poses and self.version >= 3

    @property
    def links_replies(self) -> bool:
        return self.task == "sti" and self.model.reply_language is not None

    @property
    def language(self) -> HubModel:
        """The one that this model reads with."""
        return self.model.language_for(self.task)

    @property
    def other_answers(self) -> tuple[int, ...]:
        """The labels that this model can answer with, besides the players."""
        return self.data.samples.other_answers(self.task)
