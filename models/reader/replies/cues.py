"""A talk as sentences, and what can be counted of each one and of each nearby pair.

Links are between sentences, so that it matters little how a transcript cuts its lines.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.reader.cues import BACKCHANNEL_WORDS
from pipeline.talk.samples.sentences import sentence_spans
from pipeline.talk.transcripts.types import PLAYER_TAG, Utterance
from pipeline.talk.transcripts.wordlike import COMMON_WORDS

Array = NDArray[np.float32]

REACH = 12  # sentences back
SENTENCE_CUES, PAIR_CUES = 11, REACH + 28
NAME = "Alex"  # for everyone, since the cues say whose name it is
_SECONDS_A_WORD = 0.35
_GAPS = (-3.0, -1.0, -0.3, 0.2, 1.0, 3.0)  # seconds from one's end to the other's start
_STEM = re.compile(r"([^\W\d_]{3,5})\w*")


@dataclass(frozen=True)
class Said:
    """One sentence. Its times are NaN where the transcript has none."""

    line: int
    speaker: int  # -1 for someone who is not on the roster
    text: str
    named: frozenset[int]
    start: float
    end: float


def said_in(lines: Sequence[Utterance]) -> list[Said]:
    """A line's time is shared among its sentences by their length."""
    said = []
    for place, line in enumerate(lines):
        speaker, spans = -1 if line.speaker is None else line.speaker, sentence_spans(line.text)
        seconds = math.nan if line.end is None else line.end - line.start
        rate = seconds / max(len(line.text), 1)
        for first, last in spans:
            text = line.text[first:last]
            named = frozenset(map(int, PLAYER_TAG.findall(text)))
            before = _SECONDS_A_WORD * first / 5 if line.end is None else rate * first
            times = line.start + before, line.start + rate * last
            said.append(Said(place, speaker, PLAYER_TAG.sub(NAME, text), named, *times))
    return said


def earlier(count: int) -> NDArray[np.int_]:
    """(sentence, step back): the place of that earlier sentence, which is negative if none."""
    return np.arange(count)[:, None] - np.arange(1, REACH + 1)


def cues_of(said: Sequence[Said]) -> tuple[Array, Array]:
    """(sentence, cue) and (sentence, step back, cue)."""
    speaker, start, end = (
        np.array([getattr(each, name) for each in said]) for name in ("speaker", "start", "end")
    )
    words = np.array([len(each.text.split()) for each in said])
    has_start, has_end = np.isfinite(start), np.isfinite(end)
    end = np.where(has_end, end, start + _SECONDS_A_WORD * words)
    changes, is_long = np.diff(speaker) != 0, words > BACKCHANNEL_WORDS
    own = [
        ["?" in each.text for each in said],
        [bool(each.named) for each in said],
        np.log1p(np.minimum(words, 40)) / 2,
        is_long,
        words <= 1,
        np.r_[True, changes],
        np.r_[changes, True],
        has_start,
        has_end,
        np.log(0.1 + (end - start).clip(0, 30)) / 2 * has_end,
        np.log(0.05 + ((end - start) / np.maximum(words, 1)).clip(0, 3)) / 2 * has_end,
    ]

    back = earlier(len(said)).clip(min=0)
    is_mine = speaker[back] == speaker[:, None]
    # (sentence, step back, nearer step): the nearer sentence is by the speaker of the further.
    is_between = np.tri(REACH, k=-1, dtype=bool)
    is_theirs = (speaker[back][:, :, None] == speaker[back][:, None]) & is_between
    between = [
        is_mine[:, None] & is_between,
        is_theirs,
        ~is_mine[:, None] & ~is_theirs & is_between,
    ]
    gap = start[:, None] - end[back]
    named = [each.named for each in said]
    pairs = [
        *np.eye(REACH)[:, None],
        is_mine,
        *(each.any(2) for each in between),
        *(np.log1p((each * is_long[back][:, None]).sum(2)) for each in between),
        *(np.log1p((each * words[back][:, None]).sum(2)) / 3 for each in between),
        [[speaker[j] in named[i] for i in row] for j, row in enumerate(back.tolist())],
        [[speaker[i] in named[j] for i in row] for j, row in enumerate(back.tolist())],
        *(np.tanh(2 * (gap - edge)) for edge in _GAPS),
        *(np.tanh(2 * (gap - edge)) * has_end[back] for edge in _GAPS[1:4]),
        *(np.arcsinh(each.clip(-60, 60)) / 2 for each in (gap, start[:, None] - start[back])),
        np.arcsinh((end[:, None] - end[back]).clip(-60, 60)) / 2,
        np.broadcast_to(has_start[:, None], back.shape),
        (shared := _shared_words(said, back)) > 0,
        3 * shared,
        np.sqrt(shared),
    ]
    stacked = np.column_stack(own), np.stack(np.broadcast_arrays(*map(np.asarray, pairs)), -1)
    return np.nan_to_num(stacked[0]).astype(np.float32), np.nan_to_num(stacked[1]).astype(
        np.float32
    )


def _shared_words(said: Sequence[Said], back: NDArray[np.int_]) -> NDArray:
    """The cosine of two sentences' sets of word stems."""
    stems = [set(_STEM.findall(each.text.lower())) - COMMON_WORDS for each in said]
    shared = [[len(stems[j] & stems[i]) for i in row] for j, row in enumerate(back.tolist())]
    sizes = np.sqrt([1 + len(each) for each in stems])
    return shared / sizes[:, None] / sizes[back]
