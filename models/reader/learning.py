"""Training the heads of a `reader` model."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.core.card import ModelCard
from models.core.epochs import Epochs, OnEpoch, validation_figures
from models.core.logits import labels_of
from models.core.saving import weights_of
from models.core.settings import TrainSettings
from models.reader.labellers import as_labelled, cannot_be_to_nobody, corpus_of
from models.reader.network import ReaderNetwork
from models.reader.questions import Questions
from models.training.resume import (
    Position,
    ResumeFile,
    optimizer_tensors,
    restore_optimizer,
    run_fingerprint,
)
from pipeline.base.files import fingerprint, store_lock
from pipeline.base.progress import progress_bars
from pipeline.inputs.example import Example
from pipeline.talk.transcripts.types import NOBODY

_WEIGHT_DECAY = 0.1
_WARM_UP_SHARE = 0.1


def train_heads(
    card: ModelCard,
    network: ReaderNetwork,
    train: Questions,
    val: Questions | None,
    on_epoch: OnEpoch,
) -> Epochs:
    """Leaves the best epoch's weights in `network`. A killed run goes on from its last epoch."""
    settings, heads = card.train, network.members
    assert settings is not None
    asked = [train, val] if val else [train]
    run = run_fingerprint(card, [e for each in asked for e in each.examples], weights_of(network))
    resume = ResumeFile(fingerprint(run, sorted({t.key for each in asked for t in each.talks})))
    optimiser = torch.optim.AdamW(heads.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    position, best = Position(), heads.state_dict()
    with store_lock(resume.path.parent), progress_bars() as bars:
        if saved := resume.load():
            position, best = saved[0], saved[1]["best"]
            heads.load_state_dict(saved[1]["heads"])
            restore_optimizer(optimiser, saved[1]["optimiser"])
        for figures in position.history:
            on_epoch(figures)
        bar = bars.add_task(
            f"Training {card.task}", total=settings.epochs, completed=position.epoch
        )
        while position.epoch < settings.epochs and not position.out_of_patience(settings):
            figures = {"train_loss": _run_epoch(heads, train, optimiser, settings, position.epoch)}
            if val:
                logits = as_labelled(val.mean_logits(network), val.examples)
                figures |= validation_figures(logits, val.examples)
            if position.add(figures, settings):
                best = {name: tensor.clone() for name, tensor in heads.state_dict().items()}
            position.epoch += 1
            state = {"heads": heads.state_dict(), "optimiser": optimizer_tensors(optimiser)}
            resume.save(position, state | {"best": best})
            on_epoch(position.history[-1])
            bars.advance(bar)
        resume.discard()
    heads.load_state_dict(best)
    return position


def _run_epoch(
    heads: nn.ModuleList,
    questions: Questions,
    optimiser: torch.optim.Optimizer,
    settings: TrainSettings,
    epoch: int,
) -> float:
    examples = questions.examples
    labels, weights = torch.as_tensor(labels_of(examples)), _weights(examples)
    not_to_nobody = torch.as_tensor(cannot_be_to_nobody(examples))
    heads.train()
    losses = []
    for number, head in enumerate(heads):
        rng = np.random.default_rng([settings.seed, epoch, number])
        torch.manual_seed(int(rng.integers(2**31)))
        batches = list(questions.training_batches(settings.batch_size, rng))
        for step, rows in enumerate(batches):
            done = (epoch + (step + 0.5) / len(batches)) / settings.epochs
            optimiser.param_groups[0]["lr"] = _learning_rate(settings, done)
            logits = questions.in_roster_order(questions.logits(head, rows), rows)
            logits[not_to_nobody[rows], NOBODY] = -torch.inf
            columns = labels[rows] % logits.shape[1]
            each = functional.cross_entropy(logits, columns, reduction="none")
            loss = (each * weights[rows]).mean()
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimiser.step()
            losses.append(loss.item())
    return float(np.mean(losses))


def _learning_rate(settings: TrainSettings, done: float) -> float:
    if settings.schedule == "constant":
        return settings.learning_rate
    return settings.learning_rate * min(done / _WARM_UP_SHARE, (1 - done) / (1 - _WARM_UP_SHARE))


def _weights(examples: Sequence[Example]) -> Tensor:
    """A large corpus counts for more than a small one, but does not drown it."""
    sizes = Counter(map(corpus_of, examples))
    weights = torch.tensor([sizes[corpus_of(each)] ** -0.5 for each in examples])
    return weights / weights.mean()
