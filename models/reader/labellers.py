"""Where labels tell more of their labellers than of the talk, so that training can allow for it."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from models.core.logits import Logits
from models.reader.cues import BACKCHANNEL_WORDS
from pipeline.inputs.example import Example
from pipeline.talk.transcripts.types import EVERYONE, NOBODY

# A talk's share of Everyone is drawn towards its corpus's, as if by this many more lines.
_PRIOR_LINES = 6


def corpus_of(example: Example) -> str | None:
    return example.conversation.game.corpus if example.conversation else None


def as_labelled(logits: Logits, examples: Sequence[Example]) -> Logits:
    """Without the answers that the examples' labellers could not have given."""
    logits = logits.copy()
    logits[cannot_be_to_nobody(examples), NOBODY] = -np.inf
    return logits


def cannot_be_to_nobody(examples: Sequence[Example]) -> NDArray[np.bool_]:
    """The short lines of a corpus that never says Nobody, and so gives "Mm." an addressee.

    Such a label says whom the line is for, and is no evidence against Nobody.
    """
    with_nobody = {corpus_of(each) for each in examples if each.sample.label == NOBODY}
    return np.array(
        [
            each.conversation is not None
            and corpus_of(each) not in with_nobody
            and len(each.conversation.lines[each.sample.line].text.split()) <= BACKCHANNEL_WORDS
            for each in examples
        ]
    )


def leaning_to_everyone(examples: Sequence[Example]) -> NDArray[np.float32]:
    """For each: the log odds of Everyone among its talk's labels, less those among its corpus's.

    One labeller gives the group what another gives to one person. A head that is told this while
    it learns has no need to recognise each talk by its topic.
    """
    talks = [(corpus_of(each), each.sample.game) for each in examples]
    counts: defaultdict[object, Counter[bool]] = defaultdict(Counter)
    for example, talk in zip(examples, talks, strict=True):
        if example.sample.players > 2 and example.sample.label != NOBODY:
            for group in (talk, talk[0]):
                counts[group][example.sample.label == EVERYONE] += 1

    def leaning(talk: tuple[str | None, str]) -> float:
        own, corpus = counts[talk], counts[talk[0]]
        if not (corpus[True] and corpus[False]):
            return 0.0
        usual = corpus[True] / corpus.total()
        return logit((own[True] + _PRIOR_LINES * usual) / (own.total() + _PRIOR_LINES)) - logit(
            usual
        )

    leanings = {talk: leaning(talk) for talk in set(talks)}
    return np.array([leanings[talk] for talk in talks], np.float32)
