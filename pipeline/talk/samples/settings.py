from typing import Literal

from pydantic import Field

from pipeline.base.settings import Settings
from pipeline.talk.transcripts.types import ABSENT, EVERYONE, NOBODY


class SampleSettings(Settings):
    context_before: int = Field(default=5, ge=0)
    context_after: int = Field(default=5, ge=0)
    sti_lines: Literal["you", "all"] = "you"
    everyone: bool = False
    nobody: bool = False
    absent: bool = False
    online: bool = False

    def other_answers(self, task: str) -> tuple[int, ...]:
        """The labels that a model of `task` can answer with, besides the players."""
        allowed = {
            "sti": {EVERYONE: self.everyone, NOBODY: self.nobody},
            "pcr": {ABSENT: self.absent},
        }
        return tuple(label for label, is_on in allowed.get(task, {}).items() if is_on)
