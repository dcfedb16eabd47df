"""A group's measures, from its counts of lines.

`lines` is (..., speaker, target), and its targets are the players, then Everyone, then what is
left out. A measure that is undefined, such as a share of no lines, is NaN.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def share(part: np.ndarray, whole: np.ndarray) -> Array:
    return part / np.where(whole > 0, whole, np.nan)


def between_people(lines: Array) -> Array:
    """(..., speaker, addressee), without lines to oneself."""
    players = lines.shape[-2]
    return lines[..., :players] * (1 - np.eye(players))


def to_everyone(lines: Array) -> Array:
    return lines[..., lines.shape[-2]]


def sent(lines: Array) -> Array:
    return between_people(lines).sum(axis=-1) + to_everyone(lines)


def received(lines: Array) -> Array:
    return between_people(lines).sum(axis=-2)


def received_share(lines: Array) -> Array:
    counts = received(lines)
    return share(counts, counts.sum(axis=-1, keepdims=True))


def everyone_share(lines: Array) -> Array:
    return share(to_everyone(lines).sum(axis=-1), sent(lines).sum(axis=-1))


def reciprocity(lines: Array) -> Array:
    """The share of lines between people that a line the other way matches."""
    pairs = between_people(lines)
    matched = np.minimum(pairs, pairs.swapaxes(-1, -2))
    return share(matched.sum(axis=(-1, -2)), pairs.sum(axis=(-1, -2)))


def centralisation(lines: Array) -> Array:
    """0 where all have an equal part in the lines between people; 1 where one is in them all."""
    pairs = between_people(lines)
    parts = pairs.sum(axis=-1) + pairs.sum(axis=-2)
    gaps = (parts.max(axis=-1, keepdims=True) - parts).sum(axis=-1)
    return share(gaps, (lines.shape[-2] - 2) * pairs.sum(axis=(-1, -2)))
