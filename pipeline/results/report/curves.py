"""A training run's curves, from what DVCLive logged."""

import io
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
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, nbins=6))
    axes.spines[["top", "right"]].set_visible(False)
    if axes.lines:
        axes.legend(frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()
