"""From examples to probabilities."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from models.core.model import Model
from pipeline.base.progress import progress_bars
from pipeline.inputs.example import Example


def probabilities_of(model: Model, examples: Sequence[Example]) -> NDArray[np.float64]:
    """Calibrated, with a row per example. Index a row by a label.

    The speaker is ruled out as an addressee, since talk to oneself is to Nobody.
    """
    card = model.card
    bars = progress_bars()
    # A folder of recordings would otherwise leave two finished bars for each.
    bars.live.transient, bars.disable = True, not bars.console.is_terminal
    with bars:
        bar = bars.add_task(f"Scoring {card.model.kind} on {card.task}", total=len(examples))
        logits = model.logits(examples, partial(bars.advance, bar))
    # Models from before format 3 keep their answers, and `paper` keeps the paper's method.
    if card.task == "sti" and card.version >= 3 and card.model.kind != "paper":
        logits[np.arange(len(examples)), [each.sample.speaker for each in examples]] = -np.inf
    return softmax(logits / card.temperature, axis=1)
