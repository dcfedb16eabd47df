"""The confusion plot."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pipeline.base.files import atomic_file
from pipeline.results.answers.table import Prediction
from pipeline.talk.transcripts.types import ABSENT, EVERYONE, NOBODY

_TICKS = {EVERYONE: "All", NOBODY: "None", ABSENT: "Absent"}


def plot_confusion(path: Path, answers: Sequence[Prediction], title: str) -> None:
    found = {answer.predicted for answer in answers} | {answer.label or 0 for answer in answers}
    classes = sorted(found, key=lambda each: (each < 0, abs(each)))
    counts = np.zeros((len(classes), len(classes)), int)
    for answer in answers:
        counts[classes.index(answer.label or 0), classes.index(answer.predicted)] += 1

    figure = Figure(figsize=(3.6, 3.3), dpi=150, layout="constrained")
    axes = figure.add_subplot(title=title, xlabel="Predicted Player#", ylabel="True Player#")
    axes.title.set_fontsize(10)
    axes.imshow(counts, cmap="Blues", vmin=0)
    ticks = [_TICKS.get(each, str(each)) for each in classes]
    axes.set_xticks(range(len(classes)), ticks)
    for tick, each in zip(axes.get_xticklabels(), classes, strict=True):
        tick.set_rotation(90 if each < 0 else 0)  # a word is wider than its column
    axes.set_yticks(range(len(classes)), ticks)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if count > counts.max() / 2 else "black"
        size = min(9, 70 / len(classes))
        axes.text(column, row, str(count), ha="center", va="center", color=colour, fontsize=size)
    with atomic_file(path) as partial:
        figure.savefig(partial)
