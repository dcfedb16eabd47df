"""Lines read aloud by Piper's synthetic voices."""

import json
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.base.errors import refuse
from pipeline.base.hub import HubModel

RATE = 22_050  # samples a second, of all three voices
VOICES = (
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_GB/cori/high/en_GB-cori-high",
)
_AUDIBLE = 0.02  # of the loudest sample


@cache
def say(text: str, voice: int) -> NDArray[np.float32]:
    """From the first audible sample to the last. The same text gives the same sound."""
    speaker, config = _load(VOICES[voice])
    parts = [part.audio_float_array for part in speaker.synthesize(text, config)]
    samples = np.concatenate(parts)
    audible = np.flatnonzero(np.abs(samples) > _AUDIBLE)
    return samples[audible[0] : audible[-1] + 1] / 2


def voice_on_hub(name: str) -> HubModel:
    return HubModel("rhasspy/piper-voices", None, [(f"{name}.onnx",), (f"{name}.onnx.json",)])


@cache
def _load(name: str) -> tuple[Any, Any]:
    try:
        from onnxruntime import InferenceSession, SessionOptions
        from piper import PiperConfig, PiperVoice, SynthesisConfig
    except ImportError:
        fix = "Run `pip install piper-tts`, or set it to false."
        raise refuse("demo.sound", "it needs Piper, which is not installed", fix) from None
    folder = voice_on_hub(name).folder()
    model, config = folder / f"{name}.onnx", folder / f"{name}.onnx.json"
    options = SessionOptions()
    options.intra_op_num_threads = 1  # a sum's rounding depends on how threads share it
    session = InferenceSession(model, options, ["CPUExecutionProvider"])
    voice = PiperVoice(session, PiperConfig.from_dict(json.loads(config.read_bytes())))
    return voice, SynthesisConfig(noise_scale=0, noise_w_scale=0)
