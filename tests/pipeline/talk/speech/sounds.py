"""Sound files, and the models that tests of speech need."""

import wave
from importlib.util import find_spec

import numpy as np

from pipeline.base.errors import InputError
from pipeline.base.machine import Machine
from pipeline.talk.speech import model_files
from pipeline.talk.speech.settings import SpeechSettings
from tests.helpers import lacking

TINY = SpeechSettings(model="openai/whisper-tiny")
MACHINE = Machine(workers=1)


def write_wav(path, samples, rate=16_000):
    """`samples` is (sample,) or (channel, sample)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(np.atleast_2d(samples)), 2, rate, 0, "NONE", ""))
        file.writeframes((np.asarray(samples).T * 32767).astype("<i2").tobytes())
    return path


def need_speech_models():
    if not (find_spec("faster_whisper") and find_spec("piper")):
        lacking("requirements-speech.txt")
    try:
        model_files.whisper_folder(TINY.model)
        model_files.segmenter_file(None)
        model_files.voice_encoder_file(None)
    except InputError as error:
        lacking(f"the speech models: {error}")
