"""Whom the target line's words go with elsewhere in the context.

"[MASK] is the seer" points at whoever said "I'm the seer", or was called it, however long ago.
A word counts by how rare it is in this context and how few players share it: none is learnt.
"""

import re
from collections import Counter
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from models.pointer.lines import ME_WORDS, facts_of
from pipeline.talk.samples.questions import YOU_WORDS
from pipeline.talk.samples.types import Question
from pipeline.talk.transcripts.types import MASK, Utterance, player_tag

_PIECE = re.compile(r"\[\w+\]|\w+|[.?!]")
_SENTENCE_ENDS = (".", "?", "!")
_STEM_LETTERS = 6

_FADE_PER_WORD = 0.85
# A word this many characters from the mask has faded to nothing, so a long line is not reread.
_REACH = 1000
_FADE_PER_SENTENCE = 0.5
_FADE_LINES = np.array([np.inf, 20, 4])
# Keeps a word that one player used once, far away, from counting as all theirs.
_DOUBT = 0.3

_ROLES = 2  # the player says the line, or is named in it
_MATCHES = 3  # the word is anywhere in the line, near the player, or on the same side as here
ECHO_FEATURES = 2 * _ROLES * _MATCHES * len(_FADE_LINES)

Nearness = dict[str, list[float]]


def echo_features(sample: Question) -> NDArray[np.float32]:
    """(player, feature), relative to the mean over players."""
    lines = [*enumerate(sample.before[::-1], 1), *enumerate(sample.after, 1)]
    asked = _asked_words(sample)
    shared = [_in_both(asked, _nearness(turn.text, ())) for _, turn in lines]
    uses = Counter(word for words in shared for word in words)
    columns = {word: column for column, word in enumerate(uses)}
    evidence = np.zeros((sample.players, _ROLES, len(uses) + 1, _MATCHES, len(_FADE_LINES)))
    for (distance, turn), words in zip(lines, shared, strict=True):
        fade = np.exp(-distance / _FADE_LINES)
        for player, role, anchors in _players_in(turn) if words else ():
            found = _nearness(turn.text, anchors)
            for word in words:
                rarity = np.log((len(lines) + 1) / (uses[word] + 1)) / 3
                matches = _matches(asked[word], found[word])
                evidence[player, role, columns[word]] += rarity * matches[:, None] * fade
    evidence *= evidence / (evidence.sum(axis=0) + _DOUBT)
    pooled = np.log1p([evidence.sum(axis=2), evidence.max(axis=2)]).swapaxes(0, 1)
    features = pooled.reshape(sample.players, ECHO_FEATURES)
    return (2 * (features - features.mean(axis=0))).astype(np.float32)


def _asked_words(sample: Question) -> Nearness:
    if sample.task == "sti":
        return _nearness.__wrapped__(sample.text, (MASK.lower(), *YOU_WORDS))
    first, last = sample.text.find(MASK), sample.text.rfind(MASK)
    near_the_mask = sample.text[max(first - _REACH, 0) : last + _REACH]
    return _nearness.__wrapped__(near_the_mask, (MASK.lower(),))


def _in_both(first: Nearness, second: Nearness) -> list[str]:
    fewer, more = sorted((first, second), key=len)
    return [word for word in fewer if word in more]


def _players_in(turn: Utterance) -> list[tuple[int, int, tuple[str, ...]]]:
    """Each player, their role in the line, and the words that stand for them there."""
    speaker = [] if turn.speaker is None else [(turn.speaker, 0, ME_WORDS)]
    named = sorted(facts_of(turn.text).named)
    return [*speaker, *((player, 1, (player_tag(player).lower(),)) for player in named)]


def _matches(asked: list[float], found: list[float]) -> NDArray[np.float64]:
    same_side = asked[0] * found[0] + asked[1] * found[1]
    return np.array([max(asked), max(asked) * max(found), same_side])


@lru_cache(maxsize=2**14)
def _nearness(text: str, anchors: tuple[str, ...]) -> Nearness:
    """For each word: how closely it comes before an anchor, and how closely after one."""
    pieces = _PIECE.findall(text.lower())
    nearness: Nearness = {}
    for side, run in enumerate((pieces[::-1], pieces)):
        weight = 0.0
        for piece in run:
            if piece in _SENTENCE_ENDS:
                weight *= _FADE_PER_SENTENCE
                continue
            stem = piece if piece.startswith("[") else piece[:_STEM_LETTERS]
            sides = nearness.setdefault(stem, [0.0, 0.0])
            sides[side] = max(sides[side], weight)
            weight = 1.0 if piece in anchors else weight * _FADE_PER_WORD
    return nearness
