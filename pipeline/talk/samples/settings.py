from typing import Literal

from pydantic import Field

from pipeline.base.settings import Settings


class SampleSettings(Settings):
    context_before: int = Field(default=5, ge=0)
    context_after: int = Field(default=5, ge=0)
    sti_lines: Literal["you", "all"] = "you"
    everyone: bool = False
    nobody: bool = False
    absent: bool = False
    online: bool = False
