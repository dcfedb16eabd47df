"""Examples as questions about talks that have been read, in batches for the heads."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from models.core.logits import Logits, all_columns, stacked_rows
from models.core.model import OnProgress
from models.reader.addressee import sentences_of
from models.reader.labellers import leaning_to_everyone
from models.reader.library import HeardTalk, ReadTalk
from models.reader.network import ReaderNetwork
from models.reader.referent import Pronouns, pronoun_table
from pipeline.inputs.example import Example
from pipeline.talk.transcripts.types import EVERYONE, NOBODY

Rows = NDArray[np.intp]

_PAIRS_AT_ONCE = 2048
# Neighbours share most of their context, so a batch is made of runs of them.
_RUN = 4
# A line's answer is that of its sentences, of which these count most.
_WEIGHT_OF_A_CALL, _WEIGHT_OF_YOU, _WEIGHT_OF_A_WORD, _MOST_WORDS = 4.0, 1.0, 0.02, 10
_SHARE_WITH_SEX_HIDDEN = 0.15


class Questions(ABC):
    """`talks` has the talk of each example. Players have the numbers of their script."""

    def __init__(
        self, examples: Sequence[Example], talks: Sequence[Any], other_answers: Sequence[int]
    ) -> None:
        self.examples, self.talks, self.other_answers = examples, talks, other_answers

    @abstractmethod
    def training_batches(self, size: int, rng: np.random.Generator) -> Iterator[Rows]: ...

    @abstractmethod
    def scoring_batches(self) -> Iterator[Rows]: ...

    @abstractmethod
    def logits(self, head: Any, rows: Rows) -> Tensor: ...

    @torch.no_grad()
    def mean_logits(self, network: ReaderNetwork, on_progress: OnProgress | None = None) -> Logits:
        """Log-probabilities for every example, by all the heads together."""
        network.eval()
        batches, parts = list(self.scoring_batches()), []
        for rows in batches:
            mean = torch.stack([self.logits(head, rows) for head in network.members]).mean(0)
            parts.append(self.in_roster_order(mean.log_softmax(1), rows).numpy())
            if on_progress:
                on_progress(len(rows))
        return stacked_rows(parts)[np.concatenate(batches).argsort()]

    def in_roster_order(self, logits: Tensor, rows: Rows) -> Tensor:
        order = np.tile(np.arange(logits.shape[1]), (len(rows), 1))
        for columns, row in zip(order, rows, strict=True):
            numbers = self.talks[row].script.numbers
            columns[: len(numbers)] = numbers
        return logits.gather(1, torch.as_tensor(order))

    def _rows_by_talk(self) -> list[Rows]:
        rows = defaultdict(list)
        for row, talk in enumerate(self.talks):
            rows[talk.key].append(row)
        return [np.array(each) for each in rows.values()]


class AddresseeQuestions(Questions):
    def __init__(
        self,
        examples: Sequence[Example],
        talks: Sequence[HeardTalk],
        other_answers: Sequence[int],
        network: ReaderNetwork,
    ) -> None:
        super().__init__(examples, talks, other_answers)
        distinct = {talk.key: talk for talk in talks}
        self._table = table = sentences_of([*distinct.values()], network.components, network.calls)
        first = dict(zip(distinct, table.first.tolist(), strict=True))
        self._sentences = [
            first[talk.key] + _sentences_asked(example, talk)
            for example, talk in zip(examples, talks, strict=True)
        ]
        self._weights = (
            _WEIGHT_OF_A_CALL * table.calls_anyone
            + _WEIGHT_OF_YOU * table.cue("you").maximum(table.cue("you all"))
            + _WEIGHT_OF_A_WORD * table.words.clamp(1, _MOST_WORDS)
        )

    def training_batches(self, size: int, rng: np.random.Generator) -> Iterator[Rows]:
        rows = np.roll(np.arange(len(self.examples)), rng.integers(_RUN))
        order = rows[np.argsort(rng.random(len(rows))[np.arange(len(rows)) // _RUN], kind="stable")]
        yield from np.array_split(order, max(len(order) // size, 1))

    def scoring_batches(self) -> Iterator[Rows]:
        for rows in self._rows_by_talk():
            pairs = np.cumsum([len(self._sentences[row]) for row in rows])
            batch = pairs * self.talks[rows[0]].script.players // _PAIRS_AT_ONCE
            yield from np.split(rows, np.flatnonzero(np.diff(batch)) + 1)

    def logits(self, head: Any, rows: Rows) -> Tensor:
        parts = [self._sentences[row] for row in rows]
        asked = torch.as_tensor(np.concatenate(parts))
        question = torch.arange(len(rows)).repeat_interleave(torch.tensor([*map(len, parts)]))
        among, audience = head(self._table, asked)
        if head.training:
            audience = audience + functional.pad(self._leanings[rows][question, None], (1, 1))
        # Between two people, the whole group is the other one.
        has_a_group = (self._table.players[asked] > 2) & (EVERYONE in self.other_answers)
        is_possible = functional.pad(has_a_group[:, None], (1, 1), value=True)
        is_possible[:, 2] = NOBODY in self.other_answers
        to_one, everyone, nobody = audience.masked_fill(~is_possible, -torch.inf).log_softmax(1).T
        shares = all_columns(among + to_one[:, None], {EVERYONE: everyone, NOBODY: nobody}).exp()
        mixed = shares.new_zeros(len(rows), shares.shape[1])
        mixed = mixed.index_add(0, question, shares * self._weights[asked, None])
        return mixed.clamp(min=1e-30).log().masked_fill(mixed == 0, -torch.inf).log_softmax(1)

    @cached_property
    def _leanings(self) -> Tensor:
        return torch.as_tensor(leaning_to_everyone(self.examples))


def _sentences_asked(example: Example, talk: HeardTalk) -> Rows:
    sentences, line = talk.script.sentences, example.sample.line
    start, end = example.sample.sentence or (0, np.inf)
    first = bisect_right(sentences, (line, start), key=lambda each: (each.line, each.span[0])) - 1
    last = bisect_left(sentences, (line, end), key=lambda each: (each.line, each.span[0]))
    return np.arange(first, max(last, first + 1))


class PronounQuestions(Questions):
    def __init__(
        self,
        examples: Sequence[Example],
        talks: Sequence[ReadTalk],
        other_answers: Sequence[int],
        network: ReaderNetwork,
        meanings: NDArray[np.float32],
    ) -> None:
        super().__init__(examples, talks, other_answers)
        distinct = {talk.key: talk for talk in talks}
        self._of_words, self._meanings = network.components, meanings
        self._tables: dict[tuple[str, bool], Pronouns] = {}
        lines = {
            key: [each.line for each in talk.script.sentences for _ in each.pronouns]
            for key, talk in distinct.items()
        }
        self._pronouns = np.array(
            [
                bisect_left(lines[talk.key], example.sample.line) + example.sample.place
                for example, talk in zip(examples, talks, strict=True)
            ]
        )

    def training_batches(self, size: int, rng: np.random.Generator) -> Iterator[Rows]:
        """Of whole talks, since a pronoun's answer rests on those before it."""
        by_talk = self._rows_by_talk()
        order = [by_talk[index] for index in rng.permutation(len(by_talk))]
        batch = np.cumsum([0, *map(len, order[:-1])]) // size
        for number in np.unique(batch):
            yield np.concatenate([order[index] for index in np.flatnonzero(batch == number)])

    def scoring_batches(self) -> Iterator[Rows]:
        yield from self._rows_by_talk()

    def logits(self, head: Any, rows: Rows) -> Tensor:
        slots = max(self.talks[row].script.players for row in rows)
        keys = np.array([self.talks[row].key for row in rows])
        parts = []
        for some in np.split(rows, np.flatnonzero(keys[1:] != keys[:-1]) + 1):
            # As where the roster has SPEAKER_00 and SPEAKER_01.
            hides_sex = head.training and bool(torch.rand(()) < _SHARE_WITH_SEX_HIDDEN)
            answers = head(self._table(self.talks[some[0]], hides_sex))[self._pronouns[some]]
            players = functional.pad(
                answers[:, :-1], (0, slots + 1 - answers.shape[1]), value=-torch.inf
            )
            parts.append(all_columns(players, dict.fromkeys(self.other_answers, answers[:, -1])))
        return torch.cat(parts).log_softmax(1)

    def _table(self, talk: ReadTalk, hides_sex: bool) -> Pronouns:
        if (key := (talk.key, hides_sex)) not in self._tables:
            femininity = [0.0] * talk.script.players if hides_sex else talk.script.femininity
            self._tables[key] = pronoun_table(talk, self._of_words, self._meanings, femininity)
        return self._tables[key]
