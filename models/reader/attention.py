"""Who looks at whom, as a bounded term that moves an addressee answer among the players."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from models.core.logits import Logits
from pipeline.inputs.example import Example

# One for each of `ATTENTION_CUES`. benchmarks/attention.py fits them, and docs/ready.md says how.
WEIGHTS = np.array([0.59, 0.62, 0.39, 0.26, 0.23])
# No term is larger, so heads cannot overturn an answer that the words make 20 times as likely as
# any other player: a name said outright outweighs them.
BOUND = 1.5


def with_attention(
    text_logits: Logits, examples: Sequence[Example], weights: np.ndarray = WEIGHTS
) -> Logits:
    """The chance that a line is to one player at all stays as the words have it."""
    logits = text_logits.copy()
    for row, example in zip(logits, examples, strict=True):
        if example.window is not None and example.window.attention is not None:
            players = row[: example.sample.players]
            moved = players + BOUND * np.tanh(example.window.attention @ weights / BOUND)
            players[:] = moved + (logsumexp(players) - logsumexp(moved))
    return logits
