"""The report: one page that opens from disk."""

import base64
import io
import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pipeline.base.files import write_text
from pipeline.base.pages import render_page
from pipeline.base.version import VERSION
from pipeline.base.yaml import render_yaml
from pipeline.corpus.scan.lists import Roster
from pipeline.people.players.table import GameSummary
from pipeline.results.answers.outcome import OUTCOME, read_outcome
from pipeline.results.answers.table import Prediction, read_predictions
from pipeline.talk.samples.types import TASK_TITLES, TASKS
from pipeline.talk.transcripts.label_names import label_name
from pipeline.talk.transcripts.table import load_utterances
from pipeline.talk.transcripts.types import MASK, PLAYER_TAG

_MISTAKES_SHOWN = 10


def write_report(
    path: Path,
    params: Mapping[str, Any],
    commit: str | None,
    roster: Roster,
    splits: Mapping[str, str],
    summaries: Sequence[GameSummary],
    outside: Mapping[str, int],
    training: Path,
    evaluation: Path,
    transcripts: Path,
) -> None:
    """`transcripts` is the table of utterances, which gives the mistakes their hidden words."""
    tasks = [_task(task, training / task, evaluation / task) for task in TASKS]
    players = {game.name: game.players for game in roster.games}
    texts = {(each.game, each.index): each.text for each in load_utterances(transcripts)}
    for task in tasks:
        task["mistakes"] = [
            _mistake_row(each, players[each.game], texts.get((each.game, each.line), ""))
            for each in task["mistakes"]
        ]
    page = render_page(
        Path(__file__).with_name("page.html"),
        version=VERSION,
        commit=commit,
        seed=params["train"]["seed"],
        params=render_yaml(params),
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
    outcome = read_outcome(evaluation / OUTCOME)
    section = {"name": task, "title": TASK_TITLES[task], "outcome": outcome, "mistakes": []}
    if outcome.skipped:
        return section | {"has_one_answer": False}
    answers = read_predictions(evaluation / "predictions.parquet")
    return section | {
        "games": len({answer.game for answer in answers}),
        "has_one_answer": _has_one_answer(answers),
        "confusion": _inline((evaluation / "confusion.png").read_bytes()),
        "curves": _inline(_loss_curves(training)),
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


def _mistake_row(answer: Prediction, players: Sequence[str], utterance: str) -> dict[str, Any]:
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


def _loss_curves(folder: Path) -> bytes:
    """A PNG of the losses that DVCLive logged in `folder`."""
    figure = Figure(figsize=(3.6, 3.3), dpi=150, layout="constrained")
    axes = figure.add_subplot(title="Training", xlabel="Epoch", ylabel="Log loss")
    axes.title.set_fontsize(10)
    for name, label in (("train_loss", "train"), ("val_loss", "validation")):
        path = folder / "plots" / "metrics" / f"{name}.tsv"
        if path.exists():
            axes.plot(*np.loadtxt(path, skiprows=1, ndmin=2).T, marker=".", label=label)
    summary = folder / "metrics.json"
    marks = json.loads(summary.read_bytes()) if summary.exists() else {}
    if warm_up := marks.get("warmup_epochs"):
        axes.axvspan(0.5, warm_up + 0.5, color="0.92", label="warm-up")
    if kept := marks.get("kept_epoch"):
        axes.axvline(kept, color="0.4", linestyle=":", label="kept")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, nbins=6))
    axes.spines[["top", "right"]].set_visible(False)
    if axes.lines:
        axes.legend(frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()
