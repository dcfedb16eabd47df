"""Timed words, from Whisper. It hears only the speech, as it makes up sentences for silence."""

import ctypes
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.vad import get_speech_timestamps
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation

from pipeline.base.errors import refuse, warn
from pipeline.talk.speech.sound import TICK, TICK_SAMPLES, Samples, Sound

Ticks = NDArray[np.intp]  # ascending

_MARGIN_TICKS = 20  # kept around speech, so that no word loses its edges
# A killed run loses one passage. Most of this length fit two of Whisper's 30-second windows.
_PASSAGE_TICKS = 2750
_LEVEL = 0.05  # root mean square; a distant microphone is raised to it
_LEAST_PEAK = 0.1  # Silero misses speech that is much fainter, so it is raised to this
# Whisper samples at the next of these where it repeats itself or is very unsure.
_TEMPERATURES = (0.0, 0.2, 0.4, 0.6)
_CUBLAS = "nvidia/cublas/lib/libcublas.so.12"  # in the nvidia-cublas-cu12 package, on Linux


@dataclass(frozen=True)
class HeardWord:
    start: int  # in ticks
    end: int
    text: str  # with its space before, if it has one
    begins_phrase: bool = False  # Whisper began a segment with it


def detect_speech(sound: Sound, first: int, last: int) -> list[tuple[int, int]]:
    """The spans of ticks in which Silero hears speech, between two ticks."""
    samples = sound.between(first * TICK, last * TICK)
    samples *= max(1, _LEAST_PEAK / max(float(abs(samples).max()), 1e-4))
    spans = get_speech_timestamps(samples, speech_pad_ms=0, min_silence_duration_ms=500)
    return [
        (first + span["start"] // TICK_SAMPLES, first + span["end"] // TICK_SAMPLES)
        for span in spans
    ]


def passages(speech: NDArray[np.bool_], loudness: NDArray) -> Iterator[Ticks]:
    """The speech without its long pauses, cut where it is least likely that someone speaks."""
    ticks = np.flatnonzero(binary_dilation(speech, iterations=_MARGIN_TICKS))
    while len(ticks) > _PASSAGE_TICKS:
        earliest = _PASSAGE_TICKS * 3 // 4
        cut = earliest + int(loudness[ticks[earliest:_PASSAGE_TICKS]].argmin())
        yield ticks[:cut]
        ticks = ticks[cut:]
    if len(ticks):
        yield ticks


class Recogniser:
    def __init__(self, folder: Path, device: str, threads: int) -> None:
        ctranslate2.set_random_seed(0)
        try:
            on_gpu = _on_gpu(folder, device, threads)
            self._model = on_gpu or WhisperModel(str(folder), "cpu", 0, "auto", threads)
        except (RuntimeError, ValueError) as error:
            fix = "If whom converted it, delete this folder and run again."
            raise refuse(folder, f"this model could not be loaded ({error})", fix) from None

    def check_language(self, language: str | None) -> None:
        if language is not None and language not in (known := self._model.supported_languages):
            fix = f"Give one of these codes, or none: {' '.join(sorted(known))}."
            raise refuse("language", f"this model does not know {language!r}", fix)

    def words(
        self, sound: Sound, ticks: Ticks, speech: NDArray[np.bool_], language: str | None
    ) -> tuple[str, list[HeardWord]]:
        """The language, and the words of one passage."""
        segments, found = self._model.transcribe(
            _levelled(sound, ticks),
            language=language,
            beam_size=1,
            best_of=1,
            temperature=_TEMPERATURES,
            # Otherwise one made-up sentence leads to the next.
            condition_on_previous_text=False,
            word_timestamps=True,
        )
        return found.language, [
            HeardWord(*place_word(word.start, word.end, ticks, speech), word.word, not number)
            for segment in segments
            for number, word in enumerate(segment.words or ())
        ]


def _on_gpu(folder: Path, device: str, threads: int) -> WhisperModel | None:
    """None where the CPU is wanted, or is all that works."""
    kind, _, index = device.partition(":")
    if kind != "cuda" and not (kind == "auto" and ctranslate2.get_cuda_device_count()):
        return None
    try:
        # CTranslate2 opens cuBLAS by name, and does not look where pip installs it.
        if found := [file for entry in sys.path if (file := Path(entry, _CUBLAS)).is_file()]:
            ctypes.CDLL(str(found[0]))
        model = WhisperModel(str(folder), "cuda", int(index or 0), "auto", threads)
        # CTranslate2 loads cuBLAS only when it first computes.
        model.encode(np.zeros((model.model.n_mels, 3000), np.float32))
    except (RuntimeError, ValueError, OSError) as error:
        warn(
            f"Whisper cannot use the GPU ({error}), so it runs on the CPU, which is slower. "
            "CTranslate2 needs cuBLAS 12: run `pip install nvidia-cublas-cu12`."
        )
        return None
    return model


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
