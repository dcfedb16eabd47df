"""From examples to probabilities. In every array, the last column is Everyone."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from models.core.batching import Inputs, sorted_batches
from models.core.precision import language_precision
from models.model import Model
from pipeline.base.progress import progress_bars
from pipeline.inputs.example import Example
from pipeline.talk.transcripts.types import EVERYONE

_BATCH_SIZE = 32
_TEMPERATURES = (0.2, 20.0)


@torch.inference_mode()
def logits_of(
    model: Model,
    inputs: Inputs,
    *,
    warming_up: bool = False,
    most_views: int | None = None,
    on_batch: Callable[[int], None] = lambda _samples: None,
) -> NDArray[np.float32]:
    """(example, slot), as the network gives them."""
    model.network.eval()
    batches, parts = sorted_batches(inputs.lengths, _BATCH_SIZE), []
    for rows in batches:
        views = inputs.scoring_batches(rows)[:most_views]
        parts.append(torch.stack([model.network(each, warming_up) for each in views]).mean(0).cpu())
        on_batch(len(rows))
    return torch.cat(parts).numpy()[np.concatenate(batches).argsort()]


def among_present(logits: NDArray[np.float32], examples: Sequence[Example]) -> NDArray[np.float64]:
    """Rule out the slots that a game has no player for."""
    players = np.array([example.sample.players for example in examples])
    empty = np.arange(logits.shape[1]) >= players[:, None]
    empty[:, EVERYONE] = False
    return np.where(empty, -np.inf, logits.astype(np.float64))


def probabilities_of(model: Model, examples: Sequence[Example]) -> NDArray[np.float64]:
    """(example, player), calibrated. Index a row by a player, or by EVERYONE."""
    precision = model.card.model.scoring_precision
    with (
        progress_bars() as bars,
        language_precision(model.network.language, precision, model.device),
    ):
        bar = bars.add_task(
            f"Scoring {model.card.model.kind} on {model.card.task}", total=len(examples)
        )
        logits = logits_of(model, model.inputs(examples), on_batch=partial(bars.advance, bar))
    return softmax(among_present(logits, examples) / model.card.temperature, axis=1)


def answers(scores: NDArray[np.float64]) -> NDArray[np.int_]:
    """The best player of each row, or EVERYONE."""
    best = scores.argmax(axis=1)
    return np.where(best == scores.shape[1] - 1, EVERYONE, best)


def labels_of(examples: Sequence[Example]) -> NDArray[np.int_]:
    return np.array([example.sample.label for example in examples], int)


def log_loss(logits: NDArray[np.float64], labels: NDArray[np.int_]) -> float:
    return float(-log_softmax(logits, axis=1)[np.arange(len(labels)), labels].mean())


def fit_temperature(logits: NDArray[np.float64], labels: NDArray[np.int_]) -> float:
    """The divisor of the logits that makes held-out labels likeliest (Guo et al., 2017)."""
    best = minimize_scalar(
        lambda log_temperature: log_loss(logits / np.exp(log_temperature), labels),
        bounds=np.log(_TEMPERATURES),
        method="bounded",
    )
    return round(float(np.exp(best.x)), 4)
