"""The figures of the ready model's card, beside `turns` and the last and next other speaker."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from models.core.logits import OTHER_COLUMNS, Logits, answers, labels_of
from models.core.model import Model
from models.evaluation.metrics import calibration_error, interval_over_games
from models.reader.cues import are_set_off
from models.reader.labellers import as_labelled
from models.reader.script import as_recognised, script_of
from pipeline.inputs.example import Example
from pipeline.talk.transcripts.types import ABSENT, EVERYONE, NOBODY

Labels = NDArray[np.int_]
HEADER = (
    "| | samples | ready | 95% interval, over talks | lower case, no punctuation | `turns` "
    "| the last other speaker | the next |\n" + "|---" * 8 + "|"
)


def among_players(logits: Logits) -> Labels:
    return logits[:, :-OTHER_COLUMNS].argmax(1)


def one_or_everyone(logits: Logits) -> Labels:
    logits = logits.copy()
    logits[:, NOBODY] = -np.inf
    return answers(logits)


def other_speaker(example: Example, *, last: bool) -> int:
    lines, asked = example.conversation.lines, example.sample
    before, after = lines[: asked.line][::-1], lines[asked.line :]
    nearest = before + after if last else after + before
    return next((s for line in nearest if (s := line.speaker) not in (None, asked.speaker)), 0)


def calls_its_addressee(examples: Sequence[Example]) -> NDArray[np.bool_]:
    """Whether the line has the labelled player's name, set off as one calls someone."""
    calls = set()
    for talk in {each.conversation for each in examples}:
        script = script_of(talk, [0.0] * len(talk.game.players))
        named = [(each.line, player) for each in script.sentences for *_, player in each.mentions]
        calls |= {
            (talk, line, script.numbers.index(player))
            for (line, player), is_call in zip(named, are_set_off(script), strict=True)
            if is_call
        }
    return np.array(
        [(each.conversation, each.sample.line, each.sample.label) in calls for each in examples]
    )


@dataclass(frozen=True)
class Scored:
    """Examples from text alone, with each model's calibrated logits."""

    examples: Sequence[Example]
    ready: Logits
    recognised: Logits
    turns: Logits

    @classmethod
    def of(cls, examples: Sequence[Example], model: Model, turns: Model) -> "Scored":
        examples = [replace(each, window=None) for each in examples if each.sample.players > 2]
        plain = {talk: as_recognised(talk) for talk in {each.conversation for each in examples}}
        recognised = [replace(each, conversation=plain[each.conversation]) for each in examples]
        runs = (model, examples), (model, recognised), (turns, examples)
        return cls(examples, *(m.logits(asked) / m.card.temperature for m, asked in runs))

    @property
    def corpus(self) -> NDArray[np.str_]:
        return np.array([each.conversation.game.corpus for each in self.examples])

    def row(self, title: str, kept: NDArray[np.bool_], choose: Callable[[Logits], Labels]) -> str:
        examples = [each for each, is_kept in zip(self.examples, kept, strict=True) if is_kept]
        given = [choose(logits[kept]) for logits in (self.ready, self.recognised, self.turns)]
        by_turns = [[other_speaker(e, last=last) for e in examples] for last in (True, False)]
        right = np.array([*given, *by_turns]) == labels_of(examples)
        ends = interval_over_games([each.sample for each in examples], right[0]).values()
        ready, *others = (f"{100 * share:.1f}" for share in right.mean(1))
        interval = " to ".join(f"{100 * end:.0f}" for end in ends)
        return f"| {' | '.join([title, str(len(examples)), ready, interval, *others])} |"

    def addressee_rows(self) -> Iterator[str]:
        labels, is_ami = labels_of(self.examples), self.corpus == "ami"
        for corpus in np.unique(self.corpus):
            kept = (self.corpus == corpus) & (labels >= 0)
            yield self.row(f"{corpus}: lines to one person, among players", kept, among_players)
        to_people = is_ami & ((labels >= 0) | (labels == EVERYONE))
        yield self.row("ami: lines to one person or Everyone", to_people, one_or_everyone)
        for corpus in np.unique(self.corpus):
            yield self.row(f"{corpus}: every line, any answer", self.corpus == corpus, answers)
        calls = calls_its_addressee(self.examples)
        yield self.row("all: lines that call their addressee by name", calls, answers)

    def pronoun_rows(self) -> Iterator[str]:
        is_absent = labels_of(self.examples) == ABSENT
        for corpus in np.unique(self.corpus):
            kept = self.corpus == corpus
            share = f"{100 * is_absent[kept].mean():.1f}% mean someone absent"
            yield self.row(f"{corpus}: pronouns, of which {share}", kept, answers)
            if (kept & ~is_absent).any():
                yield self.row(f"{corpus}: those that mean a speaker", kept & ~is_absent, answers)

    def calibration_errors(self) -> Iterator[str]:
        labels = labels_of(self.examples)
        for corpus in np.unique(self.corpus):
            kept = self.corpus == corpus
            plain, fair = (
                calibration_error((answers(each) == labels)[kept], softmax(each, 1).max(1)[kept])
                for each in (self.ready, as_labelled(self.ready, self.examples))
            )
            yield f"{corpus}: {plain:.3f}; with no Nobody that labellers lacked, {fair:.3f}"
