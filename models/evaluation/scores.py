"""Scoring a model on labelled examples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.core.card import ModelCard
from models.core.logits import answers
from models.core.model import Model
from models.evaluation.metrics import summarise
from models.evaluation.scoring import probabilities_of
from pipeline.inputs.example import Example
from pipeline.results.answers.table import Answer
from pipeline.talk.transcripts.types import EVERYONE

_VISUAL_WORDS = {
    "keypoints": "with poses",
    "none": "from text alone",
    "frames": "with whole-frame features",
    "mvit": "with MViT features",
    "crops": "with speaker crops",
}


def answer(model: Model, examples: Sequence[Example]) -> list[Answer]:
    if not examples:
        return []
    probabilities = probabilities_of(model, examples)
    samples = [example.sample for example in examples]
    others = list(dict.fromkeys([EVERYONE, *model.card.other_answers]))
    return [
        Answer(
            game=sample.game,
            task=sample.task,
            line=sample.line,
            place=sample.place,
            start=sample.start,
            speaker=sample.speaker,
            text=sample.text,
            label=sample.label,
            predicted=int(best),
            confidence=float(row[best]),
            probabilities=row[[*range(sample.players), *others]].tolist(),
        )
        for sample, row, best in zip(samples, probabilities, answers(probabilities), strict=True)
    ]


def evaluate(model: Model, examples: Sequence[Example]) -> tuple[dict[str, float], list[Answer]]:
    given = answer(model, examples)
    scores = summarise(
        [example.sample for example in examples],
        np.array([each.predicted for each in given]),
        np.array([each.confidence for each in given]),
        other_answers=len(model.card.other_answers),
    )
    return scores, given


def comparisons(
    model: Model, baseline: Model | None, examples: Sequence[Example]
) -> dict[str, dict[str, float]]:
    """The scores that put a model's own in proportion."""
    rows = {}
    # A model that has never been without its poses would be scored unfairly.
    if model.card.model.traits.does_without_poses and model.card.model.visual == "keypoints":
        blind = [replace(example, window=None) for example in examples]
        rows["the same model, poses withheld"] = evaluate(model, blind)[0]
    if baseline is not None:
        rows[describe(baseline.card)] = evaluate(baseline, examples)[0]
    return rows


def describe(card: ModelCard) -> str:
    if card.model.traits.is_baseline:
        return f"{card.model.title}, the baseline (no language model)"
    return f"{card.model.title}, {_VISUAL_WORDS[card.model.visual]}"
