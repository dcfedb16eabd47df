"""Metrics and curves for `dvc metrics` and `dvc plots`, through DVCLive."""

import logging
from collections.abc import Mapping
from pathlib import Path

from dvclive import Live

from pipeline.base.errors import notice


def open_log(folder: Path) -> Live:
    # It would warn that its folder is a stage's output, which is the intent.
    logging.getLogger("dvclive").setLevel(logging.ERROR)
    return Live(str(folder), dvcyaml=None, save_dvc_exp=False)


def log_epoch(live: Live, figures: Mapping[str, float]) -> None:
    live.step = int(figures["epoch"])
    for name, value in figures.items():
        if name != "epoch":
            live.log_metric(name, value)
    live.make_summary()
    line = f"Epoch {live.step}: training loss {figures['train_loss']:.3f}"
    if "val_accuracy" in figures:
        line += (
            f"; validation loss {figures['val_loss']:.3f}, accuracy {figures['val_accuracy']:.1%}"
        )
    notice(f"{line}.")


def log_scores(folder: Path, scores: Mapping[str, float]) -> None:
    with open_log(folder) as live:
        for name, value in scores.items():
            live.log_metric(name, value, plot=False)
