"""The figures of each epoch of training, and which epoch to keep."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from models.core.calibration import calibrated_loss
from models.core.logits import Logits, answers, labels_of, log_loss
from models.core.settings import TrainSettings
from pipeline.inputs.example import Example

Figures = dict[str, float]
OnEpoch = Callable[[Figures], None]


def validation_figures(logits: Logits, val: Sequence[Example]) -> Figures:
    labels = labels_of(val)
    return {
        "val_loss": log_loss(logits, labels),
        "val_calibrated_loss": calibrated_loss(logits, val),
        "val_accuracy": float((answers(logits) == labels).mean()),
    }


@dataclass
class Epochs:
    history: list[Figures] = field(default_factory=list)
    best_epoch: int | None = None  # its place in `history`

    def add(self, figures: Figures, settings: TrainSettings, *, can_be_kept: bool = True) -> bool:
        """Record an epoch, and say whether it is the one to keep so far.

        `figures` are `train_loss` and, where there are validation games, `validation_figures`.
        """
        if is_best := can_be_kept and self._beats_the_best(figures, settings):
            self.best_epoch = len(self.history)
        standing = {"epoch": len(self.history) + 1, "is_best": is_best, "warm_up": not can_be_kept}
        self.history.append(standing | figures)
        return is_best

    def out_of_patience(self, settings: TrainSettings) -> bool:
        if self.best_epoch is None or settings.patience is None:
            return False
        return len(self.history) - self.best_epoch > settings.patience

    def _beats_the_best(self, figures: Figures, settings: TrainSettings) -> bool:
        if self.best_epoch is None or "val_accuracy" not in figures:
            return True
        best = self.history[self.best_epoch]
        if settings.select_by == "accuracy" and figures["val_accuracy"] != best["val_accuracy"]:
            return figures["val_accuracy"] > best["val_accuracy"]
        return figures["val_calibrated_loss"] < best["val_calibrated_loss"]
