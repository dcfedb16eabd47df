from typing import Self

from pydantic import model_validator

from pipeline.base.settings import Settings
from pipeline.corpus.split.settings import SplitSettings
from pipeline.corpus.types import Rules
from pipeline.inputs.feature_settings import FeatureSettings, Visual
from pipeline.inputs.windows.settings import WindowSettings
from pipeline.people.players.settings import PlayerSettings
from pipeline.people.pose.settings import PoseSettings
from pipeline.talk.samples.settings import SampleSettings


class DataSettings(Settings):
    """Everything that shapes a model's input. A saved model carries these."""

    pose: PoseSettings = PoseSettings()
    players: PlayerSettings = PlayerSettings()
    split: SplitSettings = SplitSettings()
    samples: SampleSettings = SampleSettings()
    windows: WindowSettings = WindowSettings()
    features: FeatureSettings = FeatureSettings()

    @model_validator(mode="after")
    def _online_looks_only_back(self) -> Self:
        if self.samples.online and self.players.buffer == "reference":
            raise ValueError(
                "samples.online cannot go with players.buffer: reference, whose frame may lie "
                "in the future"
            )
        return self

    def problem_with(self, visual: Visual) -> str | None:
        if self.samples.online and visual == "mvit":
            return "samples.online cannot go with model.visual: mvit, whose clips see the future"
        return None

    def players_under(self, rules: Rules) -> PlayerSettings:
        """The authors' rules buffer from a reference frame, where there is a buffer at all."""
        if rules == "mmsi" and self.players.buffer != "off" and not self.samples.online:
            return self.players.model_copy(update={"buffer": "reference"})
        return self.players
