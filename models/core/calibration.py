"""Making a trained model as sure of itself as the validation games bear out."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from models.core.logits import Logits, labels_of, log_loss
from pipeline.inputs.example import Example

# On fewer, what is fitted is mostly noise.
SAMPLES_TO_CALIBRATE = 30
_TEMPERATURES = (0.2, 20.0)
# Games differ more than the samples within one, so a few games move the temperature only part way.
_GAMES_OF_DOUBT = 1


def fit_temperature(logits: Logits, labels: NDArray[np.int_]) -> float:
    """The divisor of the logits that makes held-out labels likeliest (Guo et al., 2017)."""
    from scipy.optimize import minimize_scalar  # slow to import, and answering does not need it

    best = minimize_scalar(
        lambda log_temperature: log_loss(logits / np.exp(log_temperature), labels),
        bounds=np.log(_TEMPERATURES),
        method="bounded",
    )
    return round(float(np.exp(best.x)), 4)


def calibrate(logits_of: Callable[[Sequence[Example]], Logits], val: Sequence[Example]) -> float:
    """The temperature; 1, with no call of `logits_of`, where `val` is too small."""
    if len(val) < SAMPLES_TO_CALIBRATE:
        return 1.0
    logits = logits_of(val)
    games = len({example.sample.game for example in val})
    return round(fit_temperature(logits, labels_of(val)) ** (games / (games + _GAMES_OF_DOUBT)), 4)


def temperature_for(logits: Logits, val: Sequence[Example]) -> float:
    return calibrate(lambda _: logits, val)


def calibrated_loss(logits: Logits, val: Sequence[Example]) -> float:
    return log_loss(logits / temperature_for(logits, val), labels_of(val))
