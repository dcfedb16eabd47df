"""Making a trained model as sure of itself as the validation games bear out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.evaluation.scoring import fit_temperature, labels_of, log_loss
from pipeline.inputs.example import Example

# On fewer, what is fitted is mostly noise.
SAMPLES_TO_CALIBRATE = 30
_LANGUAGE_SHARES = (1.0, 0.85, 0.7, 0.55)
# Games differ more than the samples within one, so a few games move the temperature only part way.
_GAMES_OF_DOUBT = 1

Logits = NDArray[np.float64]


def temperature_for(logits: Logits, val: Sequence[Example]) -> float:
    if len(val) < SAMPLES_TO_CALIBRATE:
        return 1.0
    games = len({example.sample.game for example in val})
    return round(fit_temperature(logits, labels_of(val)) ** (games / (games + _GAMES_OF_DOUBT)), 4)


def calibrated_loss(logits: Logits, val: Sequence[Example]) -> float:
    return log_loss(logits / temperature_for(logits, val), labels_of(val))


def language_share(whole: Logits, wordless: Logits, val: Sequence[Example]) -> tuple[float, Logits]:
    """How much of the language model's say to keep, and the logits then.

    From its second epoch it has seen the training answers, so training gives it too much.
    """
    possible = np.isfinite(whole)
    say = np.subtract(whole, wordless, out=np.zeros_like(whole), where=possible)
    mixes = {share: wordless + share * say for share in _LANGUAGE_SHARES}
    return min(mixes.items(), key=lambda mix: calibrated_loss(mix[1], val))
