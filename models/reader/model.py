"""The `reader` model: from examples to readings, and from those to logits."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
import torch

from models.core.card import ModelCard
from models.core.epochs import Epochs, OnEpoch
from models.core.logits import Logits
from models.core.model import Model, OnProgress, Talks
from models.core.precision import cpu_has_bf16
from models.reader.attention import with_attention
from models.reader.encoder import Encoder, load_frozen_encoder
from models.reader.labellers import as_labelled
from models.reader.library import HeardTalk, hear_talk, read_talks
from models.reader.network import ReaderNetwork
from models.reader.questions import AddresseeQuestions, PronounQuestions, Questions
from models.reader.replies.model import Replies
from models.reader.script import as_recognised, seed_of
from pipeline.base.errors import refuse
from pipeline.base.progress import progress_bars
from pipeline.inputs.example import Example
from pipeline.talk.samples.types import Conversation
from pipeline.talk.transcripts.types import Reply

_PLANTED_AT_A_TURN = 0.12


class ReaderModel(Model):
    """The heads are small, and stay on the CPU. Only the encoder goes to the device."""

    network: ReaderNetwork

    def __init__(self, card: ModelCard, encoder: Encoder | Replies) -> None:
        heads, replies = (0, encoder) if isinstance(encoder, Replies) else (encoder.heads, None)
        super().__init__(card, ReaderNetwork(card, encoder.width, heads, replies))
        self._encoder = encoder
        self._heard: WeakKeyDictionary[Conversation, HeardTalk] = WeakKeyDictionary()

    @classmethod
    def build(cls, card: ModelCard) -> Self:
        settings = card.model
        if card.task == "sti" and (language := settings.reply_language):
            reader = settings.reader.model_copy(update={"reply_revision": language.commit()})
            settings = settings.model_copy(update={"reader": reader})
            return cls(
                card.model_copy(update={"model": settings}),
                Replies(language.name, reader.reply_revision),
            )
        settings = settings.with_commit()
        encoder = load_frozen_encoder(
            settings.language_model, settings.revision, settings.reader.layers, settings.max_tokens
        )
        return cls(card.model_copy(update={"model": settings}), encoder)

    def to(self, device: torch.device | str) -> None:
        self._encoder.move_to(device)

    def adopt(self, card: ModelCard) -> None:
        super().adopt(card)
        self.network.body = None  # Attention takes its place.

    def as_saved(self, name: str, weights: torch.Tensor) -> torch.Tensor:
        return weights.half() if name.startswith("replies.layers.") else weights

    def replies(self, conversation: Conversation) -> list[Reply]:
        return self._read_talks([conversation], "fp32")[0].links.by_line()

    def learn_replies(self, train: Talks, val: Talks) -> None:
        from models.reader.replies.learning import train_replies  # which answering does not need

        assert self.network.replies
        train_replies(self.card, self.network.replies, train, val)
        self._heard.clear()

    def logits(self, examples: Sequence[Example], on_progress: OnProgress | None = None) -> Logits:
        talks = self._read(examples, self.card.model.scoring_precision)
        return self._logits(examples, talks, on_progress)

    def calibration_logits(self, val: Sequence[Example]) -> Logits:
        assert self.card.train is not None
        return as_labelled(self._logits(val, self._read(val, self.card.train.precision)), val)

    def learn(self, train: Sequence[Example], val: Sequence[Example], on_epoch: OnEpoch) -> Epochs:
        from models.reader.learning import train_heads  # which answering does not need

        assert self.card.train is not None
        if self.card.data.samples.online:
            cause = "a reader model always reads on past the line that it is asked about"
            raise refuse("samples.online", cause, "Turn it off, or set model.kind to pointer.")
        precision = self.card.train.precision
        talks = self._read(train, precision)
        self.network.fit_components(list({talk.key: talk for talk in talks}.values()))
        if self.card.task == "sti":
            self.network.calls.fit_once(train, partial(self._read_talks, precision=precision))
        again = [*self._as_recognised(train), *self._with_planted(train)]
        questions = self._questions([*train, *again], [*talks, *self._read(again, precision)])
        held_out = self._questions(val, self._read(val, precision)) if val else None
        return train_heads(self.card, self.network, questions, held_out, on_epoch)

    def _logits(
        self,
        examples: Sequence[Example],
        talks: Sequence[Any],
        on_progress: OnProgress | None = None,
    ) -> Logits:
        logits = self._questions(examples, talks).mean_logits(self.network, on_progress)
        if self.network.body is not None:
            return self.network.body.added_to(logits, examples)
        is_heeded = self.card.heeds_attention and self.card.model.gaze
        return with_attention(logits, examples) if is_heeded else logits

    def _questions(self, examples: Sequence[Example], talks: Sequence[Any]) -> Questions:
        shared = (examples, talks, self.card.other_answers, self.network)
        if self.card.task == "sti":
            return AddresseeQuestions(*shared)
        assert isinstance(self._encoder, Encoder)
        return PronounQuestions(*shared, self._encoder.word_meanings)

    def _read(self, examples: Sequence[Example], precision: str) -> list[Any]:
        """The talk of each example: a `HeardTalk` for addressees, a `ReadTalk` for pronouns."""
        talks = list(dict.fromkeys(map(_talk_of, examples)))
        read = dict(zip(talks, self._read_talks(talks, precision), strict=True))
        return [read[_talk_of(example)] for example in examples]

    def _read_talks(self, talks: Sequence[Conversation], precision: str) -> list[Any]:
        if isinstance(self._encoder, Replies):
            unheard = [talk for talk in talks if talk not in self._heard]
            with progress_bars() as bars:
                for talk in bars.track(unheard, description="Reading") if unheard[1:] else unheard:
                    self._heard[talk] = hear_talk(talk, self._encoder)
            return [self._heard[talk] for talk in talks]
        on_cpu = self._encoder.device.type == "cpu"
        bf16 = precision == "bf16" or (precision == "auto" and on_cpu and cpu_has_bf16())
        read = read_talks(talks, self._encoder, bf16=bf16, whole=self.card.task == "sti")
        return [talk.for_addressees() for talk in read] if self.card.task == "sti" else read

    def _as_recognised(self, examples: Sequence[Example]) -> list[Example]:
        """The examples of some talks again, in lower case and without punctuation."""
        share = self.card.model.reader.recognised_share
        plain = {
            talk: as_recognised(talk)
            for talk in set(map(_talk_of, examples))
            if np.random.default_rng(seed_of(talk)).random() < share
        }
        return [
            replace(each, conversation=plain[each.conversation])
            for each in examples
            if each.conversation in plain
        ]

    def _with_planted(self, examples: Sequence[Example]) -> list[Example]:
        """The examples of some talks again, among lines from another talk that nobody heeds."""
        from models.reader.replies.lessons import with_planted

        talks, copies = list(dict.fromkeys(map(_talk_of, examples))), {}
        for talk in talks if self.network.replies else ():
            rng = np.random.default_rng([seed_of(talk), 1])
            if rng.random() < self.card.model.reader.planted_share:
                other = talks[rng.integers(len(talks))]
                lines = with_planted(talk.lines, other.lines, _PLANTED_AT_A_TURN, rng)
                places = {line.index: place for place, line in enumerate(lines)}
                copies[talk] = replace(talk, lines=tuple(lines)), places
        return [
            replace(e, conversation=copy[0], sample=replace(e.sample, line=copy[1][e.sample.line]))
            for e in examples
            if (copy := copies.get(_talk_of(e)))
        ]


def _talk_of(example: Example) -> Conversation:
    assert example.conversation is not None
    return example.conversation
