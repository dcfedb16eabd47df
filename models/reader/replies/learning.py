"""Training the reply head: first over the encoder as it is, then together with it."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from scipy.special import logit
from torch import Tensor, nn
from torch.nn import functional

from models.core.card import ModelCard
from models.core.epochs import Figures
from models.core.saving import weights_of
from models.core.settings import TrainSettings
from models.evaluation.replies import reply_scores
from models.reader.replies.cues import REACH, cues_of, said_in
from models.reader.replies.lessons import PLANTED, Lines, right_answers, varied
from models.reader.replies.model import Replies
from models.training.loop import TrainingLoop, rate_factor
from models.training.resume import ResumeFile, run_fingerprint
from pipeline.base.errors import notice
from pipeline.base.files import fingerprint
from pipeline.talk.transcripts.types import has_reply_labels

_STRETCH = 160  # lines a step
_PRIOR_LINES = 200  # A talk's share of replies is drawn towards the usual one, as if by these.
_WEIGHT_DECAY = 0.05


def train_replies(
    card: ModelCard, replies: Replies, train: Sequence[Lines], val: Sequence[Lines]
) -> None:
    """The last epoch is kept: a few labellers' habits would decide which one seemed best."""
    assert card.train is not None
    settings = card.train.model_copy(update={"epochs": card.model.reader.reply_epochs})
    key = fingerprint(run_fingerprint(card, [], weights_of(replies)), *map(repr, train))

    def report(figures: Figures) -> None:
        scores = (f"{name} {value:.3f}" for name, value in figures.items() if "/" in name)
        notice(", ".join([f"Replies, epoch {figures['epoch']}", *scores]))

    _ReplyTrainer(replies, train, val, settings).run("Training replies", ResumeFile(key), report)
    replies.layers.half().float()  # as they will be saved


class _ReplyTrainer(TrainingLoop):
    def __init__(
        self,
        replies: Replies,
        train: Sequence[Lines],
        val: Sequence[Lines],
        settings: TrainSettings,
    ) -> None:
        groups = [{"params": each.parameters()} for each in (replies.head, replies.layers)]
        optimizer = torch.optim.AdamW(groups, weight_decay=_WEIGHT_DECAY, fused=True)
        self._stretches = [
            (lines, first, leaning)
            for lines, leaning in zip(train, _leanings(train), strict=True)
            for first in range(0, len(lines), _STRETCH)
            if has_reply_labels(lines[first : first + _STRETCH])
        ]
        super().__init__(replies, optimizer, settings, len(self._stretches))
        self.warmup_epochs = settings.warmup_epochs
        self._replies, self._train, self._val = replies, train, val
        self._vectors: dict[str, Tensor] = {}

    def next_losses(self) -> Iterator[float]:
        seed = [self.settings.seed, self.position.epoch]
        order = np.random.default_rng(seed).permutation(len(self._stretches))
        for index in order[self.position.step :]:
            talk, first, leaning = self._stretches[index]
            yield self._step(talk, first, leaning, np.random.default_rng([*seed, index]))

    def validate(self) -> Figures:
        if not self._val or self._warming_up:
            return {}
        given = [self._replies.links(said_in(lines)).by_line() for lines in self._val]
        return reply_scores(self._val, given)

    def _step(self, talk: Lines, first: int, leaning: float, rng: np.random.Generator) -> float:
        torch.manual_seed(int(rng.integers(2**31)))
        # The lines on either side are there as context.
        seen = talk[max(first - REACH, 0) : first + _STRETCH + REACH // 2]
        lines = varied(seen, self._train[int(rng.integers(len(self._train)))], rng)
        said = said_in(lines)
        index = torch.tensor([lines[each.line].index for each in said])
        is_asked = (index == PLANTED) | ((index >= first) & (index < first + _STRETCH))
        vectors = self._encoded([each.text for each in said])
        logits, out_of_place, _ = self._replies.head(vectors, *map(torch.as_tensor, cues_of(said)))
        right = torch.as_tensor(right_answers(lines, said))
        is_known = is_asked & right.any(1)
        logits = logits[is_known] + functional.pad(torch.full((REACH,), leaning), (1, 0))
        losses = logits.logsumexp(1) - logits.masked_fill(~right[is_known], -torch.inf).logsumexp(1)
        of_planted = functional.binary_cross_entropy_with_logits(
            out_of_place[is_asked], (index[is_asked] == PLANTED).float(), reduction="sum"
        )
        self._set_rates()
        self._optimizer.zero_grad()
        ((losses.sum() + of_planted) / _STRETCH).backward()
        nn.utils.clip_grad_norm_(self._replies.parameters(), 1.0)
        self._optimizer.step()
        self.position.step += 1
        return losses.sum().item() / max(len(losses), 1)

    def _set_rates(self) -> None:
        settings, (head, language) = self.settings, self._optimizer.param_groups
        done = self.position.epoch + (self.position.step + 0.5) / self._steps_per_epoch
        of_all = done / (self.warmup_epochs + settings.epochs)
        head["lr"] = settings.learning_rate * rate_factor(settings, of_all)
        together = max(done - self.warmup_epochs, 0) / settings.epochs
        language["lr"] = settings.language_learning_rate * rate_factor(settings, together)

    def _encoded(self, texts: Sequence[str]) -> Tensor:
        """While the encoder is frozen, each text is encoded once."""
        is_frozen = self._warming_up or not self.settings.language_learning_rate
        self._replies.train().layers.train(not is_frozen)
        if not is_frozen:
            return self._replies.vectors(texts)
        if new := sorted(text for text in set(texts) if text not in self._vectors):
            with torch.no_grad():
                self._vectors |= zip(new, self._replies.vectors(new), strict=True)
        return torch.stack([self._vectors[text] for text in texts])


def _leanings(talks: Sequence[Lines]) -> list[float]:
    """How much more readily each talk's labeller marked a link, in log odds.

    A head that is told this while it learns has no need to recognise each talk by its topic.
    """
    labels = [[e.replies_to for e in lines if e.replies_to is not None] for lines in talks]
    linked, labelled = np.array([(sum(e >= 0 for e in each), len(each)) for each in labels]).T
    usual = (linked.sum() + 1) / (labelled.sum() + 2)
    shares = (linked + _PRIOR_LINES * usual) / (labelled + _PRIOR_LINES)
    return (logit(shares) - logit(usual)).tolist()
