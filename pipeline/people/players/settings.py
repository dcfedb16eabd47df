"""The `players` section of params.yaml."""

from typing import Literal

from pipeline.base.settings import Settings

Buffer = Literal["last_seen", "reference", "off"]


class PlayerSettings(Settings):
    buffer: Buffer = "last_seen"
