"""Who speaks when within ten seconds, from pyannote's segmentation network."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from pipeline.talk.speech.sound import TICK, TICK_SAMPLES, Samples, Sound

WINDOW_TICKS = 500  # the ten seconds that the network was trained on
_STEP_TICKS = 125  # so that each moment is judged four times

# The network chooses among nobody, one of three voices, and two of them at once.
_VOICES_OF_CLASS = np.array(
    [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, 0, 1), (0, 1, 1)], np.float32
)
_FRAME_SAMPLES, _FIRST_FRAME_CENTRE = 270, 495


@dataclass(frozen=True)
class SoundWindow:
    """Ten seconds with up to three voices. The next window may number them differently."""

    start: int  # in ticks
    samples: Samples
    speaking: NDArray[np.float32]  # (tick, voice) probability


def window_starts(duration: float) -> range:
    return range(0, max(1, math.ceil(duration / TICK) - WINDOW_TICKS + _STEP_TICKS), _STEP_TICKS)


class Segmenter:
    def __init__(self, model: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def windows(self, sound: Sound, starts: range) -> Iterator[SoundWindow]:
        centres = (np.arange(WINDOW_TICKS) + 0.5) * TICK_SAMPLES
        for start in starts:
            samples = sound.between(start * TICK, (start + WINDOW_TICKS) * TICK)
            (log_probabilities,) = self._session.run(None, {"input_values": samples[None, None]})[0]
            frames = np.rint((centres - _FIRST_FRAME_CENTRE) / _FRAME_SAMPLES).astype(int)
            by_tick = log_probabilities[frames.clip(0, len(log_probabilities) - 1)]
            yield SoundWindow(start, samples, np.exp(by_tick) @ _VOICES_OF_CLASS)
