"""A question together with everything that a model may use to answer it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pipeline.corpus.types import Rules
from pipeline.talk.samples.questions import with_context
from pipeline.talk.samples.settings import SampleSettings
from pipeline.talk.samples.types import Conversation, Question

if TYPE_CHECKING:
    from pipeline.inputs.windows.cut import Window


@dataclass(frozen=True)
class Example:
    sample: Question
    window: "Window | None" = None
    # (step, feature) from an image encoder, NaN where missing: a step per window step for
    # speaker crops, and a single one for whole-frame features.
    features: NDArray[np.float32] | None = None
    rules: Rules = "whom"
    conversation: Conversation | None = None


def examples_of(
    questions: Sequence[Question],
    windows: Sequence["Window | None"],
    features: Sequence[NDArray[np.float32] | None],
    conversations: Mapping[str, Conversation],
    settings: SampleSettings,
    rules: Rules,
) -> list[Example]:
    examples = []
    for question, window, seen in zip(questions, windows, features, strict=True):
        conversation = conversations[question.game]
        sample = with_context(question, conversation, settings, rules)
        examples.append(Example(sample, window, seen, rules, conversation))
    return examples
