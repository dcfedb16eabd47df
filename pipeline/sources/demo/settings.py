"""The `demo` section of params.yaml."""

from typing import Any, Self

from pydantic import Field, model_validator

from pipeline.base.settings import Settings


class DemoSettings(Settings):
    seed: int = Field(default=0, ge=0)
    games: int = Field(default=30, ge=1)
    rendered_games: int = Field(default=2, ge=0)  # how many of the games are videos, not pose files
    lines: int = Field(default=120, ge=4)  # per game; a rendered game is cut short

    @model_validator(mode="before")
    @classmethod
    def _ignores_sound(cls, given: Any) -> Any:
        """Params of earlier releases have `sound`. The `validate` stage warns where it is true."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if key != "sound"}

    @model_validator(mode="after")
    def _rendered_games_are_among_the_games(self) -> Self:
        if self.rendered_games > self.games:
            raise ValueError("rendered_games cannot be more than games")
        return self
