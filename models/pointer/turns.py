"""What the order of turns says of each player: who speaks or is named nearby, and how near."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from models.pointer.echoes import ECHO_FEATURES, echo_features
from models.pointer.lines import LineFacts, facts_of
from pipeline.talk.samples.types import Question
from pipeline.talk.transcripts.types import MASK, Utterance

# Most cues read this many lines on each side: over more, every player speaks and is named, and the
# cues stop telling them apart. Only the totals and the echoes read the whole context.
_SIDE_LINES = 10
_NEAR_LINES = 5
_NEAR_SPEAKERS = 3
_FADE_SECONDS = 6.0
_BACKCHANNEL_WORDS = 3  # a line of no more than this does not take the floor
_SECONDS_A_WORD = 0.4  # stands in for the clock where a transcript has none

_LINE_CUES = 5
_TARGET_CUES = _LINE_CUES + 4
_FLOOR_CUES = 6
_SIDE_FEATURES = 2 * _NEAR_LINES + _NEAR_SPEAKERS + 8 + _LINE_CUES + _FLOOR_CUES
_TOTALS = 4
TURN_FEATURES = 3 + _TARGET_CUES + 2 * _SIDE_FEATURES + _TOTALS + ECHO_FEATURES


@dataclass(frozen=True)
class _Neighbour:
    speaker: int | None
    facts: LineFacts
    seconds: float  # between its start and the target line's


def turn_features(sample: Question, whole_line: str | None = None) -> NDArray[np.float32]:
    """(player, feature). `whole_line` is the line unmasked, where the mask changes no fact of it.

    Its questions then share one reading. No two of them have the same masked text.
    """
    target = facts_of(whole_line) if whole_line else facts_of.__wrapped__(sample.text)
    shared = [1 / sample.players, *_target_cues(sample, target)]
    before, after = sample.before[::-1][:_SIDE_LINES], sample.after[:_SIDE_LINES]
    sides = _neighbours(sample, before, []), _neighbours(sample, after, [target.words])
    nearby = np.array(
        [
            [
                player == sample.speaker,
                player in target.named,
                *shared,
                *(cue for side in sides for cue in _side(side, sample.speaker, player)),
            ]
            for player in range(sample.players)
        ],
        np.float32,
    )
    return np.concatenate([nearby, _totals(sample), echo_features(sample)], axis=1)


def _neighbours(
    sample: Question, turns: Sequence[Utterance], words_first: list[int]
) -> list[_Neighbour]:
    """`turns` run outwards from the target line. `words_first` are spoken before any of them."""
    facts = [facts_of(turn.text) for turn in turns]
    seconds = [abs(turn.start - sample.start) for turn in turns]
    if math.isnan(sample.start):
        words = accumulate([*words_first, *(each.words for each in facts)])
        seconds = [_SECONDS_A_WORD * count for count in words]
    return list(map(_Neighbour, (turn.speaker for turn in turns), facts, seconds))


def _totals(sample: Question) -> NDArray[np.float32]:
    """How much each player speaks and is named in the whole context, relative to the others."""
    counts = np.zeros((sample.players, _TOTALS), np.float32)
    for turn in (*sample.before, *sample.after):
        named = facts_of(turn.text).named
        for player in named:
            counts[player, :2] += 1, turn.speaker == sample.speaker
        if turn.speaker is not None:
            counts[turn.speaker, 2:] += 1, sample.speaker in named
    return np.log1p(counts) - np.log1p(counts).mean(axis=0)


def _line_cues(line: LineFacts, speaker: int) -> list[float]:
    return [math.log1p(line.words) / 3, line.asks, line.has_you, line.has_me, speaker in line.named]


def _target_cues(sample: Question, target: LineFacts) -> list[float]:
    head, _, tail = sample.text.partition(MASK)
    # Commas set off a name that calls someone, from one that talks about them.
    return [
        *_line_cues(target, sample.speaker),
        head.rstrip()[-1:] in ("", ".", "?", "!"),
        head.rstrip().endswith(","),
        tail.startswith(","),
        tail[:1] in ("", ".", "?", "!"),
    ]


def _side(lines: Sequence[_Neighbour], speaker: int, player: int) -> list[float]:
    spoken = [place for place, line in enumerate(lines) if line.speaker == player]
    named = [place for place, line in enumerate(lines) if player in line.facts.named]
    speakers = dict.fromkeys(line.speaker for line in lines)
    others = [each for each in speakers if each not in (None, speaker)]
    words = [line.facts.words for line in lines]
    nearest = lines[spoken[0]] if spoken else None
    return [
        *(place in spoken for place in range(_NEAR_LINES)),
        *(place in named for place in range(_NEAR_LINES)),
        *(others[rank : rank + 1] == [player] for rank in range(_NEAR_SPEAKERS)),
        bool(spoken),
        bool(named),
        sum(1 / (1 + place) for place in spoken),
        sum(1 / (1 + place) for place in named),
        sum(words[place] for place in spoken) / max(sum(words), 1),
        any(lines[place].speaker == speaker for place in named),
        _exchanges(lines, player, speaker) / max(len(lines), 1),
        math.exp(-nearest.seconds / _FADE_SECONDS) if nearest else 0,
        *(_line_cues(nearest.facts, speaker) if nearest else [0] * _LINE_CUES),
        *_floor(lines, speaker, player),
    ]


def _floor(lines: Sequence[_Neighbour], speaker: int, player: int) -> list[float]:
    """Whether the player holds the floor nearby, rather than just saying "mm-hmm"."""
    talk = np.zeros(4)
    holders: list[int | None] = []
    for place, line in enumerate(lines):
        words, seconds = line.facts.words, line.seconds
        if line.speaker == player:
            amounts = [words, words, words, 3 * line.facts.asks]
            talk += amounts * np.exp([-seconds / 3, -seconds / 12, -place / 3, -place / 4])
        if words > _BACKCHANNEL_WORDS and line.speaker not in (None, speaker, *holders):
            holders.append(line.speaker)
    return [*np.log1p(talk) / 2, holders[:1] == [player], holders[1:2] == [player]]


def _exchanges(lines: Sequence[_Neighbour], player: int, speaker: int) -> int:
    """How often the floor passes straight between the two."""
    order = [speaker, *(line.speaker for line in lines)]
    return sum(
        first != second and {first, second} == {player, speaker}
        for first, second in pairwise(order)
    )
