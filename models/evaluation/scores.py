"""Scoring a model on labelled examples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from models.core.card import ModelCard
from models.core.logits import answers
from models.core.model import Model
from models.evaluation.scoring import probabilities_of
from models.evaluation.summary import scores_of
from pipeline.inputs.example import Example
from pipeline.results.answers.outcome import BASELINE
from pipeline.results.answers.table import Prediction
from pipeline.talk.transcripts.types import EVERYONE

_VISUAL_WORDS = {
    "keypoints": "with poses",
    "none": "from text alone",
    "frames": "with whole-frame features",
    "mvit": "with MViT features",
    "crops": "with speaker crops",
}


def answer(model: Model, examples: Sequence[Example]) -> list[Prediction]:
    if not examples:
        return []
    probabilities = probabilities_of(model, examples)
    samples = [example.sample for example in examples]
    others = list(dict.fromkeys([EVERYONE, *model.card.other_answers]))
    return [
        Prediction(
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


def evaluate(
    model: Model, examples: Sequence[Example]
) -> tuple[dict[str, float], list[Prediction]]:
    given = answer(model, examples)
    return scores_of(model.card, examples, given), given


def comparisons(
    model: Model, baseline: Model | None, examples: Sequence[Example]
) -> Iterator[tuple[str, ModelCard, list[Prediction]]]:
    """The answers that put a model's own in proportion, each with a description."""
    # A model that has never been without its poses would be scored unfairly.
    if model.card.model.traits.does_without_poses and _visual(model.card, examples) == "keypoints":
        blind = [replace(example, window=None) for example in examples]
        yield "the same model, poses withheld", model.card, answer(model, blind)
    if baseline is not None:
        yield describe(baseline.card, examples), baseline.card, answer(baseline, examples)


def describe(card: ModelCard, examples: Sequence[Example]) -> str:
    reads = BASELINE if card.model.traits.is_baseline else _VISUAL_WORDS[_visual(card, examples)]
    return f"{card.model.title(card.task)}, {reads}"


def _visual(card: ModelCard, examples: Sequence[Example]) -> str:
    """What the model gets from these examples, which is less than it takes if none has poses."""
    lacks_poses = card.uses_poses and all(example.window is None for example in examples)
    return "none" if lacks_poses else card.model.visual
