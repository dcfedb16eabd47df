"""The report: one page that opens from disk."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pipeline.base.files import write_text
from pipeline.corpus.scan.lists import Roster
from pipeline.people.players.table import GameSummary
from pipeline.results.answers.outcome import read_outcome
from pipeline.results.answers.sheet import named_row
from pipeline.results.answers.table import read_answers
from pipeline.results.report.curves import loss_curves
from pipeline.talk.samples.types import TASK_TITLES, TASKS

_MISTAKES_SHOWN = 10


def write_report(
    path: Path,
    roster: Roster,
    splits: Mapping[str, str],
    summaries: Sequence[GameSummary],
    outside: Mapping[str, int],
    training: Path,
    evaluation: Path,
) -> None:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["percent"] = lambda share: f"{100 * share:.1f}"
    page = templates.get_template("page.html").render(
        synthetic=roster.synthetic,
        games=len(roster.games),
        splits=Counter(splits.values()),
        tasks=[_task(task, roster, training / task, evaluation / task) for task in TASKS],
        summaries=summaries,
        outside=outside,
        evaluation=evaluation.relative_to(path.parent).as_posix(),
    )
    write_text(path, page)


def _task(task: str, roster: Roster, training: Path, evaluation: Path) -> dict[str, Any]:
    outcome = read_outcome(evaluation / "outcome.json")
    section = {"name": task, "title": TASK_TITLES[task], "outcome": outcome}
    if outcome.skipped:
        return section
    players = {game.name: game.players for game in roster.games}
    answers = read_answers(evaluation / "predictions.parquet")
    mistakes = [answer for answer in answers if answer.predicted != answer.label]
    mistakes.sort(key=lambda answer: -answer.confidence)
    return section | {
        "confusion": _inline((evaluation / "confusion.png").read_bytes()),
        "curves": _inline(loss_curves(training)),
        "mistakes": [named_row(each, players[each.game]) for each in mistakes[:_MISTAKES_SHOWN]],
    }


def _inline(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
