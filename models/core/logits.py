"""The layout of logits and probabilities, and what is read off them.

A row has a column per player, then one for each negative label, so that any label indexes it:
`row[2]`, `row[EVERYONE]`, `row[ABSENT]`. An answer that cannot be given has a logit of -inf.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax
from torch import Tensor

from pipeline.inputs.example import Example
from pipeline.talk.transcripts.types import ABSENT

Logits = NDArray[np.float64]

OTHER_COLUMNS = -ABSENT


def all_columns(players: Tensor, others: Mapping[int, Tensor]) -> Tensor:
    """From (example, player), and (example,) for each label in `ModelCard.other_answers`."""
    count, slots = players.shape
    logits = players.float().new_full((count, slots + OTHER_COLUMNS), -np.inf)
    logits[:, :slots] = players
    for label, column in others.items():
        logits[:, label] = column
    return logits


def stacked_rows(parts: Sequence[NDArray]) -> Logits:
    """Batches with different numbers of players, as one array."""
    width = max(part.shape[1] for part in parts)
    logits, first = np.full((sum(map(len, parts)), width), -np.inf), 0
    for part in parts:
        rows = logits[first : (first := first + len(part))]
        rows[:, : part.shape[1] - OTHER_COLUMNS] = part[:, :-OTHER_COLUMNS]
        rows[:, -OTHER_COLUMNS:] = part[:, -OTHER_COLUMNS:]
    return logits


def among_present(logits: NDArray, examples: Sequence[Example]) -> Logits:
    """Rule out the slots that a game has no player for."""
    players = np.array([example.sample.players for example in examples])
    empty = np.arange(logits.shape[1]) >= players[:, None]
    empty[:, -OTHER_COLUMNS:] = False
    return np.where(empty, -np.inf, logits.astype(np.float64))


def answers(scores: Logits) -> NDArray[np.int_]:
    """The best label of each row."""
    best, width = scores.argmax(axis=1), scores.shape[1]
    return np.where(best >= width - OTHER_COLUMNS, best - width, best)


def labels_of(examples: Sequence[Example]) -> NDArray[np.int_]:
    return np.array([example.sample.label for example in examples], int)


def log_loss(logits: Logits, labels: NDArray[np.int_]) -> float:
    return float(-log_softmax(logits, axis=1)[np.arange(len(labels)), labels].mean())
