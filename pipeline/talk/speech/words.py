"""Timed words, from Whisper. It hears only the speech, as it makes up sentences for silence."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.vad import get_speech_timestamps
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation

from pipeline.base.errors import refuse
from pipeline.talk.speech.segmenter import TICK, TICK_SAMPLES
from pipeline.talk.speech.sound import Samples, Sound

Ticks = NDArray[np.intp]  # ascending

_MARGIN_TICKS = 20  # kept around speech, so that no word loses its edges
_PASSAGE_TICKS = 6000  # two minutes of speech are in memory at a time
_LEVEL = 0.05  # root mean square; a distant microphone is raised to it
# Whisper samples at the next of these where it repeats itself or is very unsure.
_TEMPERATURES = (0.0, 0.2, 0.4, 0.6)


@dataclass(frozen=True)
class HeardWord:
    start: int  # in ticks
    end: int
    text: str  # with its space before, if it has one
    begins_phrase: bool = False  # Whisper began a segment with it


def detect_speech(sound: Sound, activity: NDArray[np.float32]) -> NDArray[np.bool_]:
    """(tick,) The segmenter's speech and Silero's: far from the microphone, each misses some."""
    speech = activity.sum(axis=1) > 0.5
    for first in range(0, len(speech), _PASSAGE_TICKS):
        part = speech[first : first + _PASSAGE_TICKS]
        samples = sound.between(first * TICK, (first + len(part)) * TICK)
        for span in get_speech_timestamps(samples, speech_pad_ms=0, min_silence_duration_ms=500):
            part[span["start"] // TICK_SAMPLES : span["end"] // TICK_SAMPLES] = True
    return speech


def passages(speech: NDArray[np.bool_], activity: NDArray[np.float32]) -> Iterator[Ticks]:
    """The speech without its long pauses, cut where it is least likely that someone speaks."""
    ticks = np.flatnonzero(binary_dilation(speech, iterations=_MARGIN_TICKS))
    while len(ticks) > _PASSAGE_TICKS:
        earliest = _PASSAGE_TICKS * 3 // 4
        cut = earliest + int(activity[ticks[earliest:_PASSAGE_TICKS]].sum(axis=1).argmin())
        yield ticks[:cut]
        ticks = ticks[cut:]
    if len(ticks):
        yield ticks


class Recogniser:
    def __init__(self, folder: Path, device: str, threads: int) -> None:
        kind, _, index = device.partition(":")
        on_gpu = kind in ("auto", "cuda") and ctranslate2.get_cuda_device_count() > 0
        if kind == "cuda" and not on_gpu:
            fix = "Set it to auto or cpu, in local.yaml or as WHOM_DEVICE."
            raise refuse("device", f"it is {device}, and there is no such GPU", fix)
        ctranslate2.set_random_seed(0)
        try:
            self._model = WhisperModel(
                str(folder), "cuda" if on_gpu else "cpu", int(index or 0), "auto", threads
            )
        except (RuntimeError, ValueError) as error:
            fix = "Delete it if whom converted it. If the GPU is at fault, set WHOM_DEVICE=cpu."
            raise refuse(folder, f"this model could not be loaded ({error})", fix) from None

    def check_language(self, language: str | None) -> None:
        if language is not None and language not in (known := self._model.supported_languages):
            fix = f"Give one of these codes, or none: {' '.join(sorted(known))}."
            raise refuse("language", f"this model does not know {language!r}", fix)

    def phrases(
        self, sound: Sound, ticks: Ticks, speech: NDArray[np.bool_], language: str | None
    ) -> tuple[str, Iterator[list[HeardWord]]]:
        """The language, and the words of each of Whisper's segments as they come."""
        segments, found = self._model.transcribe(
            _levelled(sound, ticks),
            language=language,
            beam_size=1,
            best_of=1,
            temperature=_TEMPERATURES,
            # Or one made-up sentence leads to the next.
            condition_on_previous_text=False,
            word_timestamps=True,
        )
        return found.language, (
            [
                HeardWord(*place_word(word.start, word.end, ticks, speech), word.word, not number)
                for number, word in enumerate(segment.words or ())
            ]
            for segment in segments
        )


def place_word(
    start: float, end: float, ticks: Ticks, speech: NDArray[np.bool_]
) -> tuple[int, int]:
    """From seconds in a passage to ticks of the recording.

    Whisper stretches a word over the pause beside it, so the word is its longest run of speech.
    """
    first = min(round(start / TICK), len(ticks) - 1)
    held = ticks[first : max(round(end / TICK), first + 1)]
    longest = max(_runs(held[speech[held]] if speech[held].any() else held), key=len)
    return int(longest[0]), int(longest[-1]) + 1


def _runs(ticks: Ticks) -> list[Ticks]:
    return np.split(ticks, np.flatnonzero(np.diff(ticks) > 1) + 1)


def _levelled(sound: Sound, ticks: Ticks) -> Samples:
    parts = [sound.between(run[0] * TICK, (run[-1] + 1) * TICK) for run in _runs(ticks)]
    samples = np.concatenate(parts)
    return samples * np.float32(_LEVEL / max(float(samples.std()), 1e-6))
