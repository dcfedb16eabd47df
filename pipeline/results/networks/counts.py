"""Expected counts, and the counts that the true answers might plausibly give.

A model errs alike throughout one meeting, for instance by giving the chair too many lines. So each
draw first tilts the odds of the whole meeting, and only then picks an answer for each line.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.results.networks.chances import Chances

_DRAWS = 1000
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Tilt:
    """Standard deviations of a meeting's shared errors, in log odds.

    Larger values widen the intervals. `benchmarks/networks.py` measures how often they hold.
    """

    target: float = 0.3  # towards one target, from every speaker
    pair: float = 0.3  # from one speaker towards one target


@dataclass(frozen=True)
class Counts:
    expected: NDArray[np.float64]  # (speaker, target)
    draws: NDArray[np.int32]  # (draw, speaker, target)


def count_lines(lines: Chances, players: int, tilt: Tilt, *, one_target: bool) -> Counts:
    """With `one_target`, a line has exactly one of the targets; otherwise any number of them."""
    random = np.random.default_rng(0)  # so that the same answers give the same tables
    targets = lines.chances.shape[1]
    expected = np.zeros((players, targets))
    draws = np.zeros((_DRAWS, players, targets), np.int32)
    shared = random.normal(0, tilt.target, (_DRAWS, 1, targets))
    step = max(1, _CELLS_AT_ONCE // (_DRAWS * targets))
    for speaker in range(players):
        chances = lines.chances[lines.speakers == speaker]
        expected[speaker] = chances.sum(axis=0)
        weights = np.exp(shared + random.normal(0, tilt.pair, shared.shape))
        for first in range(0, len(chances), step):
            part = chances[first : first + step]
            tilted = part * weights  # (draw, line, target)
            if one_target:
                reached = tilted.cumsum(axis=2)
                picked = random.random((_DRAWS, len(part), 1)) * reached[..., -1:]
                up_to = (picked < reached).sum(axis=1)
                draws[:, speaker] += np.diff(up_to, axis=1, prepend=0)
            else:
                picked = random.random(tilted.shape) * (tilted + (1 - part))
                draws[:, speaker] += (picked < tilted).sum(axis=1)
    return Counts(expected, draws)
