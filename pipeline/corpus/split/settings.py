from typing import Self

from pydantic import Field, model_validator

from pipeline.base.settings import Settings


class SplitSettings(Settings):
    seed: int = 0
    test: float = Field(default=0.2, ge=0, lt=1)
    val: float = Field(default=0.1, ge=0, lt=1)

    @model_validator(mode="after")
    def _leaves_games_to_train_on(self) -> Self:
        if self.test + self.val >= 1:
            raise ValueError("test and val must add up to less than 1")
        return self
