"""The `pose` section of params.yaml."""

from typing import Literal

from pydantic import Field

from pipeline.base.settings import Settings


class PoseSettings(Settings):
    backend: Literal["builtin", "alphapose"] = "builtin"
    fps: float = Field(default=2.5, ge=0.01, le=240)  # one step of the paper's windows is 0.4 s
