"""The `speech` section of params.yaml."""

from typing import Literal

from pydantic import Field

from pipeline.base.settings import Settings

MOST_SPEAKERS = 20
MicrophoneUse = Literal["auto", "each", "shared"]


class SpeechSettings(Settings):
    model: str = Field(default="openai/whisper-small", min_length=1)  # a Hub name or a folder
    revision: str | None = None  # on the Hub; without it, the commit that whom pins, or main
    language: str | None = None  # a code such as en; without it, told from the first speech
    microphones: MicrophoneUse = "auto"  # whether each channel is one person's
