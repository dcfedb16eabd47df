"""Metrics and curves for `dvc metrics` and `dvc plots`, through DVCLive."""

import logging
from collections.abc import Mapping
from pathlib import Path

from dvclive import Live

from pipeline.base.errors import notice

_NOT_SCORES = ("epoch", "is_best", "warm_up")


def open_log(folder: Path) -> Live:
    # It would warn that its folder is a stage's output, which is the intent.
    logging.getLogger("dvclive").setLevel(logging.ERROR)
    return Live(str(folder), dvcyaml=None, save_dvc_exp=False)


def log_epoch(live: Live, figures: Mapping[str, float]) -> None:
    """Every epoch goes into the curves. metrics.json describes the epoch that is kept."""
    live.step, summary = int(figures["epoch"]), dict(live.summary)
    scores = {name: value for name, value in figures.items() if name not in _NOT_SCORES}
    for name, value in scores.items():
        live.log_metric(name, value)
    if figures["warm_up"]:
        summary["warmup_epochs"] = live.step
    if figures["is_best"]:
        summary |= scores | {"kept_epoch": live.step}
    live.summary = summary
    live.make_summary()
    line = f"Epoch {live.step}: training loss {scores['train_loss']:.3f}"
    if "val_loss" in scores:
        line += f"; validation loss {scores['val_loss']:.3f}, accuracy {scores['val_accuracy']:.1%}"
    notice(f"{line}.")


def log_scores(folder: Path, scores: Mapping[str, float]) -> None:
    with open_log(folder) as live:
        for name, value in scores.items():
            live.log_metric(name, value, plot=False)
