from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.corpus.types import Rules
from pipeline.inputs.talk import Talk
from pipeline.inputs.windows.cut import Window
from pipeline.talk.samples.types import Sample


@dataclass(frozen=True)
class Example:
    sample: Sample
    window: Window | None = None
    # (step, feature) from an image encoder, NaN where missing: a step per window step for
    # speaker crops, and a single one for whole-frame features.
    features: NDArray[np.float32] | None = None
    rules: Rules = "whom"
    talk: Talk | None = None
    # For STI: ask about this span of the line's anonymised text, not the whole line.
    sentence: tuple[int, int] | None = None


def examples_of(
    samples: Sequence[Sample],
    windows: Sequence[Window | None],
    features: Sequence[NDArray[np.float32] | None],
    rules: Rules,
    talks: Mapping[str, Talk],
) -> list[Example]:
    return [
        Example(sample, window, seen, rules, talks[sample.game])
        for sample, window, seen in zip(samples, windows, features, strict=True)
    ]
