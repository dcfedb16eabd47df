"""The `demo` section of params.yaml."""

from typing import Self

from pydantic import Field, model_validator

from pipeline.base.settings import Settings


class DemoSettings(Settings):
    seed: int = Field(default=0, ge=0)
    games: int = Field(default=30, ge=1)
    rendered_games: int = Field(default=2, ge=0)  # how many of the games are videos, not pose files
    lines: int = Field(default=120, ge=4)  # per game; a rendered game is cut short
    sound: bool = False  # add a game with synthetic voices and no transcript

    @model_validator(mode="after")
    def _rendered_games_are_among_the_games(self) -> Self:
        if self.rendered_games > self.games:
            raise ValueError("rendered_games cannot be more than games")
        return self
