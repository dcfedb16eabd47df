"""How closely a mouth follows the sound, at each offset between sound and picture."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from pipeline.people.lips.stretches import SECONDS
from pipeline.people.lips.table import OFFSET_STEP, OFFSETS, Soundtrack

FRAMES = round(SECONDS / (2 * OFFSET_STEP))  # of a stretch, at 25 a second
_VOWELS = 500, 3000  # Hz; this band is loud when the mouth is open
_SYLLABLES = 0.4, 4  # frames; faster changes are the mesh's jitter, and slower ones a smile


def loudness_in(sound: Soundtrack, start: float) -> NDArray[np.float64] | None:
    """(offset, frame) of the stretch that begins at `start`; None where it is silent."""
    first, last = start + OFFSETS[0], start + SECONDS + OFFSETS[-1]
    samples = sound.between(first, last)
    hop = round(len(samples) / (last - first) * OFFSET_STEP)
    windows = np.lib.stride_tricks.sliding_window_view(samples, 2 * hop)[::hop]
    hertz = np.fft.rfftfreq(2 * hop, OFFSET_STEP / hop)
    spectra = np.fft.rfft(windows * np.hanning(2 * hop))
    energy = (np.abs(spectra[:, (_VOWELS[0] <= hertz) & (hertz <= _VOWELS[1])]) ** 2).sum(axis=1)
    if not energy.any():
        return None
    loudness = np.log(energy + 1e-4 * energy.max(), dtype=np.float64)
    return loudness[np.add.outer(np.arange(len(OFFSETS)), 2 * np.arange(FRAMES))]


def correlations(signs: NDArray[np.float64], loudness: NDArray[np.float64]) -> tuple[float, ...]:
    """One for each of OFFSETS. `signs` is (gap, darkness or jaw; frame)."""
    gap, darkness, jaw = _syllables(signs)
    lips = gap + darkness
    # A jaw that goes against the lips is the mesh's error, and would cancel their evidence.
    opening = (lips + jaw) / 3 if jaw @ lips > 0 else lips / 2
    return tuple((_syllables(loudness) @ opening).round(3).tolist())


def _syllables(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each row's changes at the pace of syllables, scaled to length 1."""
    fast, slow = (gaussian_filter1d(values, width) for width in _SYLLABLES)
    changes = fast - slow
    return changes / np.linalg.norm(changes, axis=1, keepdims=True).clip(1e-9)
