"""A wrong answer as a person reads it: the words that were said, and a clock time."""

import math
from collections.abc import Sequence
from typing import Any

from pipeline.results.answers.table import Prediction
from pipeline.talk.transcripts.label_names import label_name
from pipeline.talk.transcripts.types import MASK, PLAYER_TAG


def mistake_row(answer: Prediction, players: Sequence[str], utterance: str) -> dict[str, Any]:
    """`utterance` is the line's anonymised text. `asked` is the word that the question is about."""

    def named(text: str) -> str:
        return PLAYER_TAG.sub(lambda tag: players[int(tag[1])], text)

    before, mask, after = answer.text.removesuffix(f" (To {MASK})").partition(MASK)
    fits = utterance.startswith(before) and utterance.endswith(after)
    hidden = utterance[len(before) : len(utterance) - len(after)] if fits else ""
    return {
        "game": answer.game,
        "where": f"line {answer.line + 1}" if math.isnan(answer.start) else _clock(answer.start),
        "speaker": players[answer.speaker],
        "before": named(before),
        "asked": mask and (named(hidden) or "…"),
        "after": named(after),
        "label": "" if answer.label is None else label_name(answer.label, players),
        "predicted": label_name(answer.predicted, players),
        "confidence": answer.confidence,
    }


def _clock(seconds: float) -> str:
    """As a video player shows it: 1:05, or 1:00:05."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
