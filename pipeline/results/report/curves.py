"""A training run's curves, from what DVCLive logged."""

import io
import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator


def loss_curves(folder: Path) -> bytes:
    """As a PNG."""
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
