"""Training the heads of a `reader` model."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.core.card import ModelCard
from models.core.epochs import Epochs, Figures, OnEpoch, validation_figures
from models.core.logits import labels_of
from models.core.saving import weights_of
from models.core.settings import TrainSettings
from models.reader.labellers import as_labelled, cannot_be_to_nobody, corpus_of
from models.reader.network import ReaderNetwork
from models.reader.questions import Questions
from models.training.loop import TrainingLoop, rate_factor
from models.training.resume import (
    ResumeFile,
    run_fingerprint,
)
from pipeline.base.files import fingerprint
from pipeline.inputs.example import Example
from pipeline.talk.transcripts.types import NOBODY

_WEIGHT_DECAY = 0.1


def train_heads(
    card: ModelCard,
    network: ReaderNetwork,
    train: Questions,
    val: Questions | None,
    on_epoch: OnEpoch,
) -> Epochs:
    assert card.train is not None
    asked = [train, val] if val else [train]
    run = run_fingerprint(card, [e for each in asked for e in each.examples], weights_of(network))
    resume = ResumeFile(fingerprint(run, sorted({t.key for each in asked for t in each.talks})))
    trainer = _HeadTrainer(network, train, val, card.train)
    return trainer.run(f"Training reader on {card.task}", resume, on_epoch)


class _HeadTrainer(TrainingLoop):
    """A step takes one head through all the questions."""

    def __init__(
        self,
        reader: ReaderNetwork,
        train: Questions,
        val: Questions | None,
        settings: TrainSettings,
    ) -> None:
        heads = reader.members
        layers = [each for head in heads for part in head.children() for each in part.parameters()]
        # Few labels teach a head's own weights, such as that of a name, so decay would erase them.
        own = [each for head in heads for each in head.parameters(recurse=False)]
        groups: list[dict] = [{"params": layers}, {"params": own, "weight_decay": 0}]
        optimizer = torch.optim.AdamW(groups, weight_decay=_WEIGHT_DECAY, fused=True)
        super().__init__(heads, optimizer, settings, len(heads))
        self._reader, self._train, self._val = reader, train, val
        self._labels = torch.as_tensor(labels_of(train.examples))
        self._weights = _weights(train.examples)
        self._not_to_nobody = torch.as_tensor(cannot_be_to_nobody(train.examples))

    def next_losses(self) -> Iterator[float]:
        self._network.train()
        return map(self._train_head, self._reader.members[self.position.step :])

    def validate(self) -> Figures:
        if not self._val:
            return {}
        logits = as_labelled(self._val.mean_logits(self._reader), self._val.examples)
        return validation_figures(logits, self._val.examples)

    def _train_head(self, head: nn.Module) -> float:
        settings, questions, epoch = self.settings, self._train, self.position.epoch
        rng = np.random.default_rng([settings.seed, epoch, self.position.step])
        torch.manual_seed(int(rng.integers(2**31)))
        batches, losses = list(questions.training_batches(settings.batch_size, rng)), []
        for batch, rows in enumerate(batches):
            factor = rate_factor(settings, (epoch + (batch + 0.5) / len(batches)) / settings.epochs)
            for group in self._optimizer.param_groups:
                group["lr"] = settings.learning_rate * factor
            logits = questions.in_roster_order(questions.logits(head, rows), rows)
            logits[self._not_to_nobody[rows], NOBODY] = -torch.inf
            columns = self._labels[rows] % logits.shape[1]
            each = functional.cross_entropy(logits, columns, reduction="none")
            loss = (each * self._weights[rows]).mean()
            self._optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            self._optimizer.step()
            losses.append(loss.item())
        self.position.step += 1
        return float(np.mean(losses))


def _weights(examples: Sequence[Example]) -> Tensor:
    """A large corpus counts for more than a small one, but does not drown it."""
    sizes = Counter(map(corpus_of, examples))
    weights = torch.tensor([sizes[corpus_of(each)] ** -0.5 for each in examples])
    return weights / weights.mean()
