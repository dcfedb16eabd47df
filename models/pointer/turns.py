"""What the order of turns says of each player: who speaks or is named nearby, and how near."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from models.pointer.echoes import ECHO_FEATURES, echo_features
from pipeline.talk.samples.targets import YOU
from pipeline.talk.samples.types import Sample, Turn
from pipeline.talk.transcripts.types import MASK, player_tag

# Shares of a longer stretch say less. Only the totals and the echoes read the whole context.
_SIDE_LINES = 10
_NEAR_LINES = 5
_NEAR_SPEAKERS = 3
_FADE_SECONDS = 6.0
_BACKCHANNEL_WORDS = 3
_ME = re.compile(r"\b(i|me|my)\b", re.IGNORECASE)

_LINE_CUES = 5
_TARGET_CUES = _LINE_CUES + 4
_FLOOR_CUES = 6
_SIDE_FEATURES = 2 * _NEAR_LINES + _NEAR_SPEAKERS + 8 + _LINE_CUES + _FLOOR_CUES
_TOTALS = 4
TURN_FEATURES = 3 + _TARGET_CUES + 2 * _SIDE_FEATURES + _TOTALS + ECHO_FEATURES


def turn_features(sample: Sample) -> NDArray[np.float32]:
    """(player, feature)."""
    shared = [1 / sample.players, *_target_cues(sample)]
    nearby = np.array(
        [
            [
                player == sample.speaker,
                player_tag(player) in sample.text,
                *shared,
                *_side(sample, sample.before[::-1][:_SIDE_LINES], player),
                *_side(sample, sample.after[:_SIDE_LINES], player),
            ]
            for player in range(sample.players)
        ],
        np.float32,
    )
    return np.concatenate([nearby, _totals(sample), echo_features(sample)], axis=1)


def _totals(sample: Sample) -> NDArray[np.float32]:
    """How much each player speaks and is named in the whole context, relative to the others."""
    counts = np.zeros((sample.players, _TOTALS), np.float32)
    for turn in (*sample.before, *sample.after):
        named = np.array([player_tag(player) in turn.text for player in range(sample.players)])
        counts[:, 0] += named
        counts[:, 1] += named * (turn.speaker == sample.speaker)
        if turn.speaker is not None:
            counts[turn.speaker, 2:] += 1, named[sample.speaker]
    return np.log1p(counts) - np.log1p(counts).mean(axis=0)


def _line_cues(text: str, speaker: int) -> list[float]:
    return [
        math.log1p(len(text.split())) / 3,
        "?" in text,
        bool(YOU.search(text)),
        bool(_ME.search(text)),
        player_tag(speaker) in text,
    ]


def _target_cues(sample: Sample) -> list[float]:
    head, _, tail = sample.text.partition(MASK)
    # Commas set off a name that calls someone, from one that talks about them.
    return [
        *_line_cues(sample.text, sample.speaker),
        head.rstrip()[-1:] in ("", ".", "?", "!"),
        head.rstrip().endswith(","),
        tail.startswith(","),
        tail[:1] in ("", ".", "?", "!"),
    ]


def _side(sample: Sample, turns: Sequence[Turn], player: int) -> list[float]:
    """`turns` run outwards from the target line."""
    tag = player_tag(player)
    spoken = [place for place, turn in enumerate(turns) if turn.speaker == player]
    named = [place for place, turn in enumerate(turns) if tag in turn.text]
    speakers = dict.fromkeys(turn.speaker for turn in turns)
    others = [speaker for speaker in speakers if speaker not in (None, sample.speaker)]
    words = [len(turn.text.split()) for turn in turns]
    nearest = turns[spoken[0]] if spoken else None
    return [
        *(place in spoken for place in range(_NEAR_LINES)),
        *(place in named for place in range(_NEAR_LINES)),
        *(others[rank : rank + 1] == [player] for rank in range(_NEAR_SPEAKERS)),
        bool(spoken),
        bool(named),
        sum(1 / (1 + place) for place in spoken),
        sum(1 / (1 + place) for place in named),
        sum(words[place] for place in spoken) / max(sum(words), 1),
        any(turns[place].speaker == sample.speaker for place in named),
        _exchanges(turns, player, sample.speaker) / max(len(turns), 1),
        math.exp(-abs(nearest.start - sample.start) / _FADE_SECONDS) if nearest else 0,
        *(_line_cues(nearest.text, sample.speaker) if nearest else [0] * _LINE_CUES),
        *_floor(sample, turns, player),
    ]


def _floor(sample: Sample, turns: Sequence[Turn], player: int) -> list[float]:
    """Whether the player holds the floor nearby, rather than just saying "mm-hmm"."""
    talk = np.zeros(4)
    holders: list[int | None] = []
    for place, turn in enumerate(turns):
        words, seconds = len(turn.text.split()), abs(turn.start - sample.start)
        if turn.speaker == player:
            amounts = [words, words, words, 3 * ("?" in turn.text)]
            talk += amounts * np.exp([-seconds / 3, -seconds / 12, -place / 3, -place / 4])
        if words > _BACKCHANNEL_WORDS and turn.speaker not in (None, sample.speaker, *holders):
            holders.append(turn.speaker)
    return [*np.log1p(talk) / 2, holders[:1] == [player], holders[1:2] == [player]]


def _exchanges(turns: Sequence[Turn], player: int, speaker: int) -> int:
    """How often the floor passes straight between the two."""
    order = [speaker, *(turn.speaker for turn in turns)]
    return sum(
        first != second and {first, second} == {player, speaker}
        for first, second in pairwise(order)
    )
