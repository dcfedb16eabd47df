"""The `model` and `train` sections of params.yaml, where each key is explained."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, create_model, model_validator

from models.core.kinds import ADDED_KIND, KINDS, Kind
from pipeline.base.hub import CONFIG, TOKENIZER, WEIGHTS, HubModel
from pipeline.base.settings import Settings
from pipeline.inputs.feature_settings import IMAGE_VISUALS, Visual


class _SharedSettings(Settings):
    kind: str = "paper"
    language_model: str = Field(default="google-bert/bert-base-uncased", min_length=1)
    revision: str | None = None
    max_tokens: int = Field(default=512, ge=16)
    visual: Visual = "keypoints"
    gaze: bool = True
    gesture: bool = True
    scoring_precision: Literal["fp32", "auto"] = "fp32"
    additions: dict[str, dict[str, Any] | None] = Field(default_factory=dict)  # by file name

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    @model_validator(mode="before")
    @classmethod
    def _takes_the_readers_revision(cls, given: Any) -> Any:
        """Params and cards of whom 0.2 have it as `reader.revision`, with main as its default."""
        reader = given.get("reader") if isinstance(given, dict) else None
        if not isinstance(reader, dict) or "revision" not in reader:
            return given
        given = {**given, "reader": {key: reader[key] for key in reader if key != "revision"}}
        if given.get("kind") == "reader" and reader["revision"] != "main":
            given["revision"] = given.get("revision") or reader["revision"]
        return given

    @model_validator(mode="after")
    def _keeps_some_joints(self) -> Self:
        if self.visual == "keypoints" and not (self.gaze or self.gesture):
            raise ValueError("gaze and gesture are both off; for no poses, set visual to none")
        return self

    @property
    def traits(self) -> Kind:
        return KINDS.get(self.kind, ADDED_KIND)

    @property
    def language(self) -> HubModel:
        return HubModel(self.language_model, self.revision, [CONFIG, TOKENIZER, WEIGHTS])

    @property
    def reply_language(self) -> HubModel | None:
        """The sentence encoder that a `reader` trains for replies, and reads addressees with."""
        reader = getattr(self, "reader")  # noqa: B009 (the section is added below)
        if self.kind != "reader" or not reader.reply_model:
            return None
        return HubModel(reader.reply_model, reader.reply_revision, [CONFIG, TOKENIZER, WEIGHTS])

    def with_commit(self) -> Self:
        """With the commit of the language model that is in use, for a model's card."""
        return self.model_copy(update={"revision": self.language.commit()})

    @property
    def takes_images(self) -> bool:
        return self.visual in IMAGE_VISUALS and self.visual in self.traits.visuals

    @property
    def most_players(self) -> int | None:
        limit = self.traits.most_players
        return limit(getattr(self, self.kind)) if limit else None

    def language_for(self, task: str) -> HubModel:
        return (task == "sti" and self.reply_language) or self.language

    def title(self, task: str) -> str:
        """Such as "pointer on bert-base-uncased"."""
        language = Path(self.language_for(task).name).name
        is_wordless = self.traits.is_baseline or self.kind not in KINDS
        return self.kind if is_wordless else f"{self.kind} on {language}"


if TYPE_CHECKING:

    class ModelSettings(_SharedSettings):
        def __getattr__(self, section: str) -> Any: ...

else:
    # Each kind that has settings of its own adds a section under its name.
    _SECTIONS = {name: kind.settings for name, kind in KINDS.items() if kind.settings}
    ModelSettings = create_model(
        "ModelSettings",
        __base__=_SharedSettings,
        **{name: (section, section()) for name, section in _SECTIONS.items()},
    )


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
