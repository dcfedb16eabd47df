"""Lines read aloud by Piper's synthetic voices."""

import json
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.base.errors import refuse
from pipeline.talk.speech.model_files import hub_file

RATE = 22_050  # samples a second, of all three voices
VOICES = (
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_GB/cori/high/en_GB-cori-high",
)
_REPOSITORY = "rhasspy/piper-voices"
_AUDIBLE = 0.02  # of the loudest sample


@cache
def say(text: str, voice: int) -> NDArray[np.float32]:
    """From the first audible sample to the last. The same text gives the same sound."""
    speaker, config = _load(VOICES[voice])
    parts = [part.audio_float_array for part in speaker.synthesize(text, config)]
    samples = np.concatenate(parts)
    audible = np.flatnonzero(np.abs(samples) > _AUDIBLE)
    return samples[audible[0] : audible[-1] + 1] / 2


@cache
def _load(name: str) -> tuple[Any, Any]:
    try:
        from onnxruntime import InferenceSession, SessionOptions
        from piper import PiperConfig, PiperVoice, SynthesisConfig
    except ImportError:
        fix = "Run `pip install piper-tts`, or set it to false."
        raise refuse("demo.sound", "it needs Piper, which is not installed", fix) from None
    model, config = (hub_file(_REPOSITORY, f"{name}{end}") for end in (".onnx", ".onnx.json"))
    options = SessionOptions()
    options.intra_op_num_threads = 1  # a sum's rounding depends on how threads share it
    session = InferenceSession(model, options, ["CPUExecutionProvider"])
    voice = PiperVoice(session, PiperConfig.from_dict(json.loads(config.read_bytes())))
    return voice, SynthesisConfig(noise_scale=0, noise_w_scale=0)
