"""The training loop, for every `BatchedModel`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from rich.progress import Progress, TaskID
from torch import Tensor
from torch.nn import functional

from models.core.batched_model import BatchedModel, logits_of
from models.core.batching import Rows, shuffled_batches, sizes_of
from models.core.epochs import Figures, OnEpoch, validation_figures
from models.core.language import freeze_lower_layers, stop_frozen_dropout
from models.core.logits import Logits, among_present
from models.core.precision import language_precision, mixed_type
from models.core.saving import weights_of
from models.core.settings import TrainSettings
from models.training.resume import Position, ResumeFile, optimizer_tensors, restore_optimizer
from pipeline.base.errors import refuse
from pipeline.base.progress import progress_bars
from pipeline.inputs.example import Example

_RAMP_SHARE = 0.1


def _optimizer(model: BatchedModel, settings: TrainSettings) -> torch.optim.Adam:
    language = model.network.language
    in_language = set()
    if language is not None:
        freeze_lower_layers(language, settings.frozen_layers)
        if not settings.language_learning_rate:
            language.requires_grad_(False)
        in_language = set(language.parameters())
    learning = [each for each in model.network.parameters() if each.requires_grad]
    groups = [
        {"params": [each for each in learning if (each in in_language) == inside], "peak": rate}
        for inside, rate in (
            (False, settings.learning_rate),
            (True, settings.language_learning_rate),
        )
    ]
    return torch.optim.Adam(groups, fused=True)


class Trainer:
    """Warm-up epochs train everything but language; the epoch to keep is one of those after."""

    def __init__(
        self,
        model: BatchedModel,
        train: Sequence[Example],
        val: Sequence[Example],
        settings: TrainSettings,
        device: torch.device,
    ) -> None:
        self.model, self.settings, self._val = model, settings, val
        self.position = Position()
        self.warmup_epochs = settings.warmup_epochs if model.network.can_warm_up else 0
        if int(os.environ.get("WORLD_SIZE", "1")) > 1:
            raise refuse("train", "it was launched as several processes", "Train on one device.")
        self._mixed = mixed_type(settings.precision, model.card.model.traits.gpu_precision, device)
        model.to(device)
        self._optimizer = _optimizer(model, settings)
        # Small gradients would vanish in fp16, so the loss is scaled up.
        self._scaler = torch.amp.GradScaler(model.device.type, enabled=self._mixed == torch.float16)
        self._inputs = model.inputs(train)
        self._val_inputs = model.inputs(val) if val else None
        self._steps_per_epoch = -(-len(train) // settings.batch_size)
        self._best: dict[str, Tensor] = {}

    def run(self, resume: ResumeFile, on_epoch: OnEpoch) -> None:
        """Train, and leave the best epoch's weights in the model."""
        self._restore(resume)
        position = self.position
        for figures in position.history:
            on_epoch(figures)
        epochs = self.warmup_epochs + self.settings.epochs
        with progress_bars() as bars:
            bar = bars.add_task(
                f"Training {self.model.card.model.kind} on {self.model.card.task}",
                total=epochs * self._steps_per_epoch,
                completed=position.epoch * self._steps_per_epoch + position.step,
            )
            while position.epoch < epochs and not position.out_of_patience(self.settings):
                self._train_epoch(resume, bars, bar)
                on_epoch(self._finish_epoch())
        self.model.network.load_state_dict(self._best, strict=False)

    def step(self, rows: Rows) -> float:
        """Learn from one batch, and return its loss."""
        rng = np.random.default_rng(
            [self.settings.seed, self.position.epoch, self.position.step, 1]
        )
        torch.manual_seed(int(rng.integers(2**63)))
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * self._rate_factor()
        batch, labels = self._inputs.training_batch(rows, rng, self.settings, not self._warming_up)
        with self._precision():
            logits = self.model.network(batch, self._warming_up).float()
        loss = functional.cross_entropy(logits, labels % logits.shape[1])
        if not np.isfinite(value := loss.item()):
            fix = "Lower the learning rates, or set train.precision to fp32."
            raise refuse(
                "train", f"the loss became {value} in epoch {self.position.epoch + 1}", fix
            )
        self._scaler.scale(loss).backward()
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._optimizer.zero_grad()
        self.position.step += 1
        return value

    def set_training(self) -> None:
        self.model.network.train()
        if self.model.network.language is not None:
            stop_frozen_dropout(self.model.network.language)

    def validation_logits(self) -> Logits:
        """From one draw of names: more would cost as much as a good part of the epoch."""
        assert self._val_inputs is not None
        with self._precision():
            logits = logits_of(
                self.model, self._val_inputs, warming_up=self._warming_up, most_views=1
            )
        return among_present(logits, self._val)

    def epoch_batches(self) -> list[Rows]:
        rng = np.random.default_rng([self.settings.seed, self.position.epoch])
        sizes = sizes_of(self._inputs, not self._warming_up)
        return shuffled_batches(sizes, self.settings.batch_size, rng)

    @property
    def _warming_up(self) -> bool:
        return self.position.epoch < self.warmup_epochs

    @contextmanager
    def _precision(self) -> Iterator[None]:
        model, mixed = self.model, self._mixed
        with (
            torch.autocast(model.device.type, mixed, enabled=mixed is not None),
            language_precision(model.network.language, self.settings.precision, model.device),
        ):
            yield

    def _rate_factor(self) -> float:
        if self.settings.schedule == "constant" or self._warming_up:
            return 1.0
        done = (self.position.epoch - self.warmup_epochs) * self._steps_per_epoch
        share = (done + self.position.step + 0.5) / (self.settings.epochs * self._steps_per_epoch)
        return min(share / _RAMP_SHARE, (1 - share) / (1 - _RAMP_SHARE))

    def _train_epoch(self, resume: ResumeFile, bars: Progress, bar: TaskID) -> None:
        self.set_training()
        for rows in self.epoch_batches()[self.position.step :]:
            self.position.loss_sum += self.step(rows)
            bars.advance(bar)
            if resume.is_due():
                self._save(resume)

    def _finish_epoch(self) -> Figures:
        position = self.position
        figures = {"train_loss": position.loss_sum / position.step}
        if self._val_inputs:
            figures |= validation_figures(self.validation_logits(), self._val)
        if position.add(figures, self.settings, can_be_kept=not self._warming_up):
            self._best = {name: each.to("cpu", copy=True) for name, each in self._learnt().items()}
        position.epoch, position.step, position.loss_sum = position.epoch + 1, 0, 0.0
        return position.history[-1]

    def _learnt(self) -> dict[str, Tensor]:
        network = self.model.network
        frozen = {name for name, each in network.named_parameters() if not each.requires_grad}
        return {name: each for name, each in weights_of(network).items() if name not in frozen}

    def _save(self, resume: ResumeFile) -> None:
        self.position.scaler = self._scaler.state_dict()
        groups = {
            "now": self._learnt(),
            "best": self._best,
            "adam": optimizer_tensors(self._optimizer),
        }
        resume.save(self.position, groups)

    def _restore(self, resume: ResumeFile) -> None:
        if saved := resume.load():
            self.position, groups = saved
            self.model.network.load_state_dict(groups["now"], strict=False)
            self._best = groups.get("best", {})
            restore_optimizer(self._optimizer, groups.get("adam", {}))
            if self.position.scaler:
                self._scaler.load_state_dict(self.position.scaler)
