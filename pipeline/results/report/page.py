"""The report: one page that opens from disk."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.base.files import write_text
from pipeline.base.pages import render_page
from pipeline.base.version import VERSION
from pipeline.base.yaml import render_yaml
from pipeline.corpus.scan.lists import Roster
from pipeline.people.players.table import GameSummary
from pipeline.results.answers.outcome import read_outcome
from pipeline.results.answers.table import Prediction, read_predictions
from pipeline.results.report.curves import loss_curves
from pipeline.results.report.mistakes import mistake_row
from pipeline.talk.samples.types import TASK_TITLES, TASKS
from pipeline.talk.transcripts.table import load_utterances

_MISTAKES_SHOWN = 10


@dataclass(frozen=True)
class Run:
    """What made the results."""

    params: Mapping[str, Any]
    commit: str | None  # the study's


def write_report(
    path: Path,
    run: Run,
    roster: Roster,
    splits: Mapping[str, str],
    summaries: Sequence[GameSummary],
    outside: Mapping[str, int],
    training: Path,
    evaluation: Path,
    transcripts: Path | None = None,
) -> None:
    """`transcripts` is the table of utterances, which gives the mistakes their hidden words."""
    tasks = [_task(task, training / task, evaluation / task) for task in TASKS]
    players = {game.name: game.players for game in roster.games}
    utterances = load_utterances(transcripts) if transcripts else ()
    texts = {(each.game, each.index): each.text for each in utterances}
    for task in tasks:
        task["mistakes"] = [
            mistake_row(each, players[each.game], texts.get((each.game, each.line), ""))
            for each in task["mistakes"]
        ]
    page = render_page(
        Path(__file__).with_name("page.html"),
        version=VERSION,
        run=run,
        params=render_yaml(run.params),
        synthetic=roster.synthetic,
        games=len(roster.games),
        splits=Counter(splits.values()),
        tasks=tasks,
        summaries=summaries,
        outside=outside,
        evaluation=evaluation.relative_to(path.parent).as_posix(),
    )
    write_text(path, page)


def _task(task: str, training: Path, evaluation: Path) -> dict[str, Any]:
    outcome = read_outcome(evaluation / "outcome.json")
    section = {"name": task, "title": TASK_TITLES[task], "outcome": outcome, "mistakes": []}
    if outcome.skipped:
        return section | {"has_one_answer": False}
    answers = read_predictions(evaluation / "predictions.parquet")
    return section | {
        "games": len({answer.game for answer in answers}),
        "has_one_answer": _has_one_answer(answers),
        "confusion": _inline((evaluation / "confusion.png").read_bytes()),
        "curves": _inline(loss_curves(training)),
        "mistakes": _surest_mistakes(answers),
    }


def _has_one_answer(answers: Sequence[Prediction]) -> bool:
    """Whether every answer is the same, though the labels differ."""
    predicted, labels = {each.predicted for each in answers}, {each.label for each in answers}
    return len(predicted) == 1 < len(labels)


def _surest_mistakes(answers: Sequence[Prediction]) -> list[Prediction]:
    mistakes = (answer for answer in answers if answer.predicted != answer.label)
    return sorted(mistakes, key=lambda answer: -answer.confidence)[:_MISTAKES_SHOWN]


def _inline(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
