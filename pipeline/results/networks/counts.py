"""Expected counts, and the counts that the true answers might plausibly give.

Errors within a meeting are correlated: a model may give its chair too many lines, for instance.
So each draw adds a shared random bias to the meeting's odds before it picks each line's answer.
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
    draws: NDArray[np.float64]  # (draw, speaker, target)


def count_lines(lines: Chances, players: int, tilt: Tilt, *, one_target: bool) -> Counts:
    """With `one_target`, a line has exactly one of the targets; otherwise any number of them."""
    random = np.random.default_rng(0)  # so that the same answers give the same tables
    targets = lines.chances.shape[1]
    expected = np.zeros((players, targets))
    draws = np.zeros((_DRAWS, players, targets))
    shared = random.normal(0, tilt.target, (_DRAWS, 1, targets))
    step = max(1, _CELLS_AT_ONCE // (_DRAWS * targets))
    for speaker in range(players):
        own = lines.speakers == speaker
        chances, weights = lines.chances[own], lines.weights[own]
        expected[speaker] = weights @ chances
        bias = np.exp(shared + random.normal(0, tilt.pair, shared.shape))
        for first in range(0, len(chances), step):
            part, weight = chances[first : first + step], weights[first : first + step]
            if one_target:
                # The running sums of the tilted chances, as (target, draw, line).
                summing = (np.tri(targets)[:, None] * bias[:, 0]).astype(np.float32)
                reached = summing @ part.T.astype(np.float32)
                # Drawing in float32 would give other intervals than earlier releases gave.
                picked = random.random(reached.shape[1:]).astype(np.float32) * reached[-1]
                up_to = np.stack([(picked < each) @ weight for each in reached], axis=1)
                draws[:, speaker] += np.diff(up_to, axis=1, prepend=0)
            else:
                tilted = part * bias  # (draw, line, target)
                picked = random.random(tilted.shape) * (tilted + (1 - part))
                draws[:, speaker] += weight @ (picked < tilted)
    return Counts(expected, draws)
