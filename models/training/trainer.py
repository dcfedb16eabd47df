"""The training loop, for every `BatchedModel`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch.nn import functional

from models.core.batched_model import BatchedModel, logits_of
from models.core.batching import Rows, shuffled_batches, sizes_of
from models.core.epochs import Figures, validation_figures
from models.core.language import freeze_lower_layers, stop_frozen_dropout
from models.core.logits import Logits, among_present
from models.core.precision import language_precision, mixed_type
from models.core.settings import TrainSettings
from models.training.loop import TrainingLoop, rate_factor
from models.training.resume import ResumeFile
from pipeline.base.errors import refuse
from pipeline.inputs.example import Example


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


class Trainer(TrainingLoop):
    """Its warm-up epochs train everything but the language model."""

    def __init__(
        self,
        model: BatchedModel,
        train: Sequence[Example],
        val: Sequence[Example],
        settings: TrainSettings,
        device: torch.device,
    ) -> None:
        self.model, self._val = model, val
        self.warmup_epochs = settings.warmup_epochs if model.network.can_warm_up else 0
        if int(os.environ.get("WORLD_SIZE", "1")) > 1:
            raise refuse("train", "it was launched as several processes", "Train on one device.")
        self._mixed = mixed_type(settings.precision, model.card.model.traits.gpu_precision, device)
        model.to(device)
        steps_per_epoch = -(-len(train) // settings.batch_size)
        super().__init__(model.network, _optimizer(model, settings), settings, steps_per_epoch)
        # Small gradients would vanish in fp16, so the loss is scaled up.
        self._scaler = torch.amp.GradScaler(model.device.type, enabled=self._mixed == torch.float16)
        self._inputs = model.inputs(train)
        self._val_inputs = model.inputs(val) if val else None

    def next_losses(self) -> Iterator[float]:
        self.set_training()
        return map(self.step, self.epoch_batches()[self.position.step :])

    def validate(self) -> Figures:
        return validation_figures(self.validation_logits(), self._val) if self._val else {}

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

    @contextmanager
    def _precision(self) -> Iterator[None]:
        model, mixed = self.model, self._mixed
        with (
            torch.autocast(model.device.type, mixed, enabled=mixed is not None),
            language_precision(model.network.language, self.settings.precision, model.device),
        ):
            yield

    def _rate_factor(self) -> float:
        if self._warming_up:
            return 1.0
        done = (self.position.epoch - self.warmup_epochs) * self._steps_per_epoch
        steps = self.settings.epochs * self._steps_per_epoch
        return rate_factor(self.settings, (done + self.position.step + 0.5) / steps)

    def _save(self, resume: ResumeFile) -> None:
        self.position.scaler = self._scaler.state_dict()
        super()._save(resume)

    def _restore(self, resume: ResumeFile) -> None:
        super()._restore(resume)
        if self.position.scaler:
            self._scaler.load_state_dict(self.position.scaler)
