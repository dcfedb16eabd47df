"""A model's scores on a task, as a whole and for each corpus, with what qualifies them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from models.core.card import ModelCard
from models.evaluation.metrics import summarise, summary_line
from pipeline.corpus.types import Game, Origin
from pipeline.inputs.example import Example
from pipeline.results.answers.table import Prediction


@dataclass(frozen=True)
class Summary:
    scores: dict[str, float]
    synthetic: bool
    synthetic_poses: bool  # the talk is real, and some of the poses that were used are simulated
    with_poses: int | None  # how many samples had them; None for a model that takes none
    corpora: dict[str, "Summary"] = field(default_factory=dict)  # where there are several

    def as_json(self) -> dict[str, Any]:
        content: dict[str, Any] = self.scores | {"synthetic": self.synthetic}
        if self.with_poses is not None:
            content |= {"n_with_poses": self.with_poses, "synthetic_poses": self.synthetic_poses}
        corpora = {name: each.as_json() for name, each in self.corpora.items()}
        return content | ({"corpora": corpora} if corpora else {})

    def as_text(self, title: str) -> str:
        line = summary_line(title, self.scores, synthetic=self.synthetic)
        if self.with_poses is not None and self.with_poses < self.scores["n"]:
            line += f"; {self.scores['n'] - self.with_poses} samples had no poses"
        if self.synthetic_poses:
            line += "; with simulated keypoints"
        for name, value in self.scores.items():
            line += f"\n  {name}: {value:.3f}" * name.startswith(("replies/", "answered/"))
        return "\n".join(
            [line, *(each.as_text(f"  {name}") for name, each in self.corpora.items())]
        )


def scores_of(
    card: ModelCard, examples: Sequence[Example], answers: Sequence[Prediction]
) -> dict[str, float]:
    return summarise(
        [example.sample for example in examples],
        np.array([each.predicted for each in answers]),
        np.array([each.confidence for each in answers]),
        other_answers=len(card.other_answers),
    )


def summary_of(
    card: ModelCard,
    examples: Sequence[Example],
    answers: Sequence[Prediction],
    games: Iterable[Game],
    origins: Sequence[Origin],
) -> Summary:
    by_name = {origin.name: origin for origin in origins}
    origin_of = {game.name: by_name[game.corpus or origins[0].name] for game in games}

    def summary(rows: Sequence[int], corpora: dict[str, Summary]) -> Summary:
        chosen = [examples[row] for row in rows]
        posed = [each for each in chosen if card.uses_poses and each.window is not None]
        return Summary(
            scores_of(card, chosen, [answers[row] for row in rows]),
            synthetic=any(origin_of[each.sample.game].synthetic for each in chosen),
            synthetic_poses=any(origin_of[each.sample.game].synthetic_poses for each in posed),
            with_poses=len(posed) if card.uses_poses else None,
            corpora=corpora,
        )

    rows_of = defaultdict(list)
    for row, example in enumerate(examples if len(origins) > 1 else ()):
        rows_of[origin_of[example.sample.game].name].append(row)
    return summary(
        range(len(examples)), {name: summary(rows, {}) for name, rows in rows_of.items()}
    )
