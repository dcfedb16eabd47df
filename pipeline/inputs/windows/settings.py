import math

from pydantic import Field

from pipeline.base.settings import Settings

STEP_SECONDS = 0.4


class WindowSettings(Settings):
    length: float = Field(default=3.0, gt=0, le=60)
    offset: float = -1.0
    shuffled: bool = False

    @property
    def steps(self) -> int:
        """Enough to cover `length`: the paper's 3 seconds are 8 steps."""
        return math.ceil(round(self.length / STEP_SECONDS, 6))
