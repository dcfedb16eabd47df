"""The `speech` section of params.yaml."""

from pydantic import Field

from pipeline.base.settings import Settings

MOST_SPEAKERS = 20


class SpeechSettings(Settings):
    model: str = Field(default="openai/whisper-small", min_length=1)  # a Hub name or a folder
    language: str | None = None  # a code such as en; without it, told from the first speech
