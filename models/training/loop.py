"""What all training by gradient shares: epochs, the rate's schedule, resuming, the best epoch."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import torch
from rich.progress import Progress
from torch import Tensor, nn

from models.core.epochs import Epochs, Figures, OnEpoch
from models.core.saving import weights_of
from models.core.settings import TrainSettings
from models.training.resume import Position, ResumeFile, optimizer_tensors, restore_optimizer
from pipeline.base.files import store_lock
from pipeline.base.progress import progress_bars

_RAMP_SHARE = 0.1


def rate_factor(settings: TrainSettings, done: float) -> float:
    """The share of the peak learning rate, when the share `done` of the training is over."""
    if settings.schedule == "constant":
        return 1.0
    return min(done / _RAMP_SHARE, (1 - done) / (1 - _RAMP_SHARE))


class TrainingLoop(ABC):
    """Warm-up epochs come first, and the epoch to keep is one of those after them."""

    warmup_epochs = 0

    def __init__(
        self,
        network: nn.Module,
        optimizer: torch.optim.Optimizer,
        settings: TrainSettings,
        steps_per_epoch: int,
    ) -> None:
        self.settings, self.position = settings, Position()
        self._network, self._optimizer = network, optimizer
        self._steps_per_epoch = steps_per_epoch
        self._best: dict[str, Tensor] = {}

    @abstractmethod
    def next_losses(self) -> Iterator[float]:
        """Take the rest of this epoch's steps, and advance `position.step` with each."""

    @abstractmethod
    def validate(self) -> Figures:
        """Empty without validation games."""

    def run(self, title: str, resume: ResumeFile, on_epoch: OnEpoch) -> Epochs:
        """Train, and leave the best epoch's weights in the network. A killed run is resumed."""
        with store_lock(resume.path.parent), progress_bars() as bars:
            self._restore(resume)
            for figures in self.position.history:
                on_epoch(figures)
            # Warm-up steps are many times faster, so one bar for both would misjudge the time left.
            warmup = range(self.warmup_epochs)
            rest = range(warmup.stop, warmup.stop + self.settings.epochs)
            for name, epochs in (f"{title}, warm-up", warmup), (title, rest):
                if self.position.epoch in epochs:
                    self._run_epochs(name, epochs, bars, resume, on_epoch)
            resume.discard()
        self._network.load_state_dict(self._best, strict=False)
        return self.position

    def _run_epochs(
        self, name: str, epochs: range, bars: Progress, resume: ResumeFile, on_epoch: OnEpoch
    ) -> None:
        position, steps = self.position, self._steps_per_epoch
        done = (position.epoch - epochs.start) * steps + position.step
        bar = bars.add_task(name, total=len(epochs) * steps, completed=done)
        while position.epoch in epochs and not position.out_of_patience(self.settings):
            for loss in self.next_losses():
                position.loss_sum += loss
                bars.advance(bar)
                if resume.is_due():
                    self._save(resume)
            on_epoch(self._finish_epoch())

    @property
    def _warming_up(self) -> bool:
        return self.position.epoch < self.warmup_epochs

    def _finish_epoch(self) -> Figures:
        position = self.position
        figures = {"train_loss": position.loss_sum / position.step} | self.validate()
        if position.add(figures, self.settings, can_be_kept=not self._warming_up):
            self._best = {name: each.to("cpu", copy=True) for name, each in self._learnt().items()}
        position.epoch, position.step, position.loss_sum = position.epoch + 1, 0, 0.0
        return position.history[-1]

    def _learnt(self) -> dict[str, Tensor]:
        network = self._network
        frozen = {name for name, each in network.named_parameters() if not each.requires_grad}
        return {name: each for name, each in weights_of(network).items() if name not in frozen}

    def _save(self, resume: ResumeFile) -> None:
        groups = {
            "now": self._learnt(),
            "best": self._best,
            "adam": optimizer_tensors(self._optimizer),
        }
        resume.save(self.position, groups)

    def _restore(self, resume: ResumeFile) -> None:
        if saved := resume.load():
            self.position, groups = saved
            self._network.load_state_dict(groups["now"], strict=False)
            self._best = groups.get("best", {})
            restore_optimizer(self._optimizer, groups.get("adam", {}))
