"""Recordings with a microphone for each person: telling them from stereo, and removing bleed.

Bleed is one person's voice in another's microphone. All levels here are in decibels, and are
only compared between channels in ways that do not depend on each channel's gain.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_closing, uniform_filter1d
from scipy.signal import ShortTimeFFT, get_window

from pipeline.talk.speech.sound import RATE, TICK, TICK_SAMPLES, Sound, blocks

_SPECTRUM = ShortTimeFFT(get_window("hann", 2 * TICK_SAMPLES), TICK_SAMPLES, RATE)
_SPEECH_BAND = (_SPECTRUM.f >= 150) & (_SPECTRUM.f <= 5000)
_MARGIN_TICKS = 25  # on both sides of a block, so that its edges do not show
_SILENCE = 1e-9  # the power that stands for digital silence
_SMOOTHING_TICKS = 25  # long enough to hold a word together with its echo
_LOUD = 6  # a tick is loud if it is within this of the channel's loudest speech
_ABOVE_NOISE = 6  # speech is at least this far above a channel's quietest ticks
# A channel is someone's own if its loud ticks exceed the bleed from all others by this much.
# A copy of another channel, a mix of them, and a silent person's microphone do not.
_OWN = 8
# Between two people's microphones, the difference in level swings by twice the bleed's distance
# as the speaker changes. In stereo, it swings less, or a third speaker is in the middle.
_LEAST_SWING, _MOST_IN_THE_MIDDLE = 16, 0.2
_MOST_OVER_BLEED = 10  # sound must be this far above the expected bleed to count as own
_ECHO_DECAY = 0.6  # the share of its power that a room's echo keeps from tick to tick
_OWN_SHARE = 0.2  # of a tick's power, that must remain after the bleed is removed
_BRIDGED_TICKS = 8  # pauses of up to twice this are part of the speech


@dataclass(frozen=True)
class Microphones:
    channels: list[int]  # those that hold someone's own voice
    bleed: NDArray  # (from, to) the level at which a person's voice reaches another microphone
    noise: NDArray  # (microphone,) the level in pauses
    are_separate: bool  # they are a microphone each, rather than stereo or an array


def find_microphones(sounds: Sequence[Sound]) -> Microphones:
    powers = [
        [_power(_spectrum(samples))[_SPEECH_BAND].sum(axis=0) for samples in block]
        for _, block in blocks(sounds)
    ]
    power = np.concatenate(powers, axis=1, dtype=float) + _SILENCE  # (channel, tick)
    levels = 10 * np.log10(uniform_filter1d(power, _SMOOTHING_TICKS).clip(_SILENCE))
    noise = 10 * np.log10(np.quantile(power, 0.05, axis=1))
    # The loudest second sets the top level, or 0.2% of a long recording, so that no knock does.
    top = np.quantile(levels, max(0.5, min(0.998, 1 - 50 / levels.shape[1])), axis=1)
    loud = levels > np.maximum(top - _LOUD, noise + _ABOVE_NOISE)[:, None]

    kept = np.flatnonzero(loud.any(axis=1))
    while len(kept) > 1:
        excess = _excess(levels[kept], _bleed(levels[kept], loud[kept], 0.1))
        own = np.nanquantile(np.where(loud[kept], excess, np.nan), 0.97, axis=1)
        if own.min() > _OWN:
            break
        # Of two channels that hold the same, the fainter goes.
        kept = np.delete(kept, np.where(own > _OWN, np.inf, own + top[kept] / 4).argmin())

    levels, loud = levels[kept], loud[kept]
    if len(kept) < 2:
        return Microphones(kept.tolist(), np.full((len(kept),) * 2, -np.inf), noise[kept], False)
    relative = levels - top[kept, None]
    leading = loud & (relative == relative.max(axis=0))
    bleed = _bleed(levels, np.where(leading.any(axis=1, keepdims=True), leading, loud), 0.5)
    swing = np.median(-(bleed + bleed.T)[np.triu_indices(len(kept), 1)])
    are_separate = bool(swing > _LEAST_SWING)
    if are_separate and len(kept) == 2:
        pair = [sounds[one] for one in kept.tolist()]
        are_separate = _middle_share(pair, _bleed(levels, loud, 0.1), loud) < _MOST_IN_THE_MIDDLE
    return Microphones(kept.tolist(), bleed, noise[kept], are_separate)


def _middle_share(pair: Sequence[Sound], bleed: NDArray, loud: NDArray[np.bool_]) -> float:
    """The share of the talk that lies in the middle third between two channels' extremes.

    It is taken by frequency, since two people who talk at once would seem to be in the middle.
    """
    middle, width = (bleed[0, 1] - bleed[1, 0]) / 2, -(bleed[0, 1] + bleed[1, 0]) / 3
    shares = []
    for _, block in blocks(pair):
        left, right = (_power(_spectrum(samples))[_SPEECH_BAND] + _SILENCE for samples in block)
        left *= 10 ** (middle / 10)
        is_middle = abs(10 * np.log10(right / left)) < width / 2
        shares.append(np.average(is_middle, axis=0, weights=left + right))
    return float(np.concatenate(shares)[loud.any(axis=0)].mean())


def _bleed(levels: NDArray, speaking: NDArray[np.bool_], quantile: float) -> NDArray:
    """(from, to) how much louder `to` is than `from`, over the ticks in which `from` speaks."""
    rows = [
        np.quantile(levels[:, ticks] - levels[source, ticks], quantile, axis=1)
        for source, ticks in enumerate(speaking)
    ]
    return np.where(np.eye(len(rows)), -np.inf, rows)


def _excess(levels: NDArray, bleed: NDArray) -> NDArray:
    """(channel, tick) how far each is above the loudest bleed that it should get."""
    return levels - [(levels + into[:, None]).max(axis=0) for into in bleed.T]


def without_bleed(
    sounds: Sequence[Sound], found: Microphones, stack: ExitStack
) -> tuple[list[Sound], NDArray[np.bool_]]:
    """Each microphone's own sound, and (microphone, tick) whether it has any.

    Each frequency is judged apart, which keeps both of two people who talk at once.
    """
    if not found.channels:
        return [], np.zeros((0, 0), bool)
    # The limit lies between the level of bleed and that of the microphone's own speaker.
    halfway = np.nan_to_num(-(found.bleed + found.bleed.T) / 2, posinf=0)
    limits = (10 ** ((found.bleed + halfway.clip(0, _MOST_OVER_BLEED)) / 10)).astype(np.float32)
    cleaned, inner = [Sound(stack) for _ in found.channels], _MARGIN_TICKS * TICK_SAMPLES
    active: list[list[NDArray]] = [[] for _ in cleaned]
    for first, block in blocks([sounds[one] for one in found.channels], _MARGIN_TICKS * TICK):
        echoing = np.array([_power(_spectrum(samples)) for samples in block])
        for tick in range(1, echoing.shape[-1]):
            np.maximum(
                echoing[..., tick], _ECHO_DECAY * echoing[..., tick - 1], out=echoing[..., tick]
            )
        for number, samples in enumerate(block):
            spectrum = _spectrum(samples)
            heard = _power(spectrum)
            limit = np.tensordot(limits[:, number], echoing, 1)
            own = spectrum * heard / (heard + limit + _SILENCE / len(heard))
            restored = _SPECTRUM.istft(own, k1=len(samples) - inner)[inner:]
            cleaned[number].write(first * TICK_SAMPLES, restored)
            before, after = (
                uniform_filter1d(one[_SPEECH_BAND].sum(axis=0), 3) for one in (heard, _power(own))
            )
            audible = after > 10 ** ((found.noise[number] + _ABOVE_NOISE) / 10)
            is_own = audible & (after > _OWN_SHARE * before)
            active[number].append(is_own[_MARGIN_TICKS:-_MARGIN_TICKS])
    ticks = np.array([np.concatenate(parts) for parts in active])
    return cleaned, ticks | binary_closing(ticks, np.ones((1, 2 * _BRIDGED_TICKS + 1)))


def _spectrum(samples: NDArray) -> NDArray[np.complex64]:
    """(frequency, tick)"""
    padded = np.pad(samples, (0, TICK_SAMPLES))  # the transform needs half a window at least
    return _SPECTRUM.stft(padded, p0=0, p1=len(samples) // TICK_SAMPLES).astype(np.complex64)


def _power(spectrum: NDArray) -> NDArray[np.float32]:
    return (spectrum.real**2 + spectrum.imag**2).astype(np.float32)
