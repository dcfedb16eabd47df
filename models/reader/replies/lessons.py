"""Labelled talk for training, varied as other transcripts and other talk differ from it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from models.reader.cues import BACKCHANNEL_WORDS
from models.reader.replies.cues import Said, earlier
from models.reader.script import recognised_line
from pipeline.talk.transcripts.types import NO_REPLY, PLAYER_TAG, Utterance

Lines = Sequence[Utterance]

PLANTED = -1  # as the `index` of a line from elsewhere. The others keep theirs.

# The shares of talk that is varied in each way.
_WITHOUT_TIMES, _WITHOUT_ENDS, _WITHOUT_BACKCHANNELS, _RECOGNISED = 0.25, 0.15, 0.25, 0.08
_PLANTED_AT_A_TURN = 0.06


def right_answers(lines: Lines, said: Sequence[Said]) -> NDArray[np.bool_]:
    """(sentence, none or step back). A row is all false where nothing is known.

    A line's first sentence is its reply, and may be to any sentence of the answered line.
    """
    place = np.array([each.line for each in said])
    index, target = np.array([(line.index, line.replies_to) for line in lines], float)[place].T
    back, is_reply = earlier(len(said)), np.r_[True, np.diff(place) != 0] & (target >= 0)
    is_answered = (index[back.clip(min=0)] == target[:, None]) & (back >= 0)
    return np.column_stack([target == NO_REPLY, is_answered & is_reply[:, None]])


def varied(lines: Lines, other_talk: Lines, rng: np.random.Generator) -> Lines:
    if rng.random() < _WITHOUT_BACKCHANNELS:
        lines = _without_backchannels(lines)
    lines = with_planted(lines, other_talk, _PLANTED_AT_A_TURN, rng)
    if rng.random() < _RECOGNISED:
        lines = list(map(recognised_line, lines))
    if (draw := rng.random()) < _WITHOUT_TIMES:
        return [replace(line, start=math.nan, end=None) for line in lines]
    if draw < _WITHOUT_TIMES + _WITHOUT_ENDS:
        return [replace(line, start=np.floor(line.start), end=None) for line in lines]
    return lines


def with_planted(
    lines: Lines, source: Lines, share: float, rng: np.random.Generator, speaker: int | None = None
) -> list[Utterance]:
    """With lines of `source`, which nobody answers, at that share of the changes of speaker.

    They go to the talk's own people unless `speaker` is given. Under a new name, a model would
    learn that whoever speaks little is never answered.
    """
    long = [
        line
        for line in source
        if len(line.text.split()) > BACKCHANNEL_WORDS and not PLAYER_TAG.search(line.text)
    ]
    speakers = {line.speaker for line in lines} if speaker is None else {speaker}
    makes_room, result, delay = rng.random() < 0.5, list[Utterance](), 0.0
    for line in lines:
        last = result[-1] if result else line
        free = sorted(e for e in speakers - {last.speaker, line.speaker} if e is not None)
        if long and free and last.speaker != line.speaker and rng.random() < share:
            new, start = long[rng.integers(len(long))], line.start + delay
            if makes_room:
                delay += 0.3 + (3 if new.end is None else new.end - new.start)
            else:
                start = last.start + rng.random() * (start - last.start)
            new = replace(new.without_labels(), index=PLANTED, replies_to=NO_REPLY)
            result.append(_starting_at(replace(new, speaker=int(rng.choice(free))), start))
        result.append(_starting_at(line, line.start + delay))
    return result


def _starting_at(line: Utterance, start: float) -> Utterance:
    if line.end is None or not math.isfinite(start):
        return replace(line, start=start, end=None)
    return replace(line, start=start, end=line.end + start - line.start)


def _without_backchannels(lines: Lines) -> list[Utterance]:
    """Typists and recognisers leave out a word or two that is said while another person talks."""
    kept, busy_until = [], -math.inf
    for line in lines:
        if line.end is None or len(line.text.split()) > 2 or line.end > busy_until + 0.3:
            kept.append(line)
            busy_until = max(busy_until, line.end or 0)
    return kept
