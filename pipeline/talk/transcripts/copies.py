"""Which transcripts are copies of one meeting, so that it is counted once."""

import heapq
import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pipeline.corpus.folders import RECORDING_SUFFIXES, TRANSCRIPT_SUFFIXES
from pipeline.talk.transcripts.types import Line

_SUFFIXES = "|".join(map(re.escape, (*TRANSCRIPT_SUFFIXES, *RECORDING_SUFFIXES)))
# What Zoom adds to the names of one meeting's files, as in video123.mp4 and audio123.m4a.
_ADDED = re.compile(
    r"^(?:audio|video)(?=\d{5})|^(?:audio_only|zoom_0)(?=\.|$)"
    rf"|(?:\.transcript|\.cc|(?:_[a-z]+o)?_\d{{3,4}}x\d{{3,4}})?(?:{_SUFFIXES})?$"
)
_WORDS_IN_A_PHRASE = 4
# The phrases with the lowest hashes are a fair sample of a talk, and the same one in each copy.
_PHRASES_KEPT, _PHRASES_LOOKED_UP = 200, 10
# Two talks are copies if they share this part of all their phrases. A recogniser that gets one word
# in six wrong shares a third with the true transcript. Games that have the same narration share
# up to a fifth.
_SHARE_WITH_ONE_NAME, _SHARE_WITH_TWO_NAMES = 0.25, 0.5
_SHARE_OF_TIMES = 0.7  # tells a copy whose words were all typed again
_TELLING_PHRASES = 20  # Fewer could be said by any group, so the speakers must agree too.


def meeting_name(name: str) -> str:
    """What the names of one meeting's files have in common."""
    return _ADDED.sub("", name.casefold())


@dataclass(frozen=True)
class Sketch:
    """As much of a transcript as it takes to recognise a copy."""

    name: str
    is_named: bool  # The user named it as a game, so a game of another name is no copy of it.
    speakers: frozenset[str]
    starts: frozenset[float]
    phrases: tuple[int, ...]  # hashes, from the lowest

    @classmethod
    def of(cls, name: str, lines: Sequence[Line], *, is_named: bool = False) -> Self:
        words = re.findall(r"\w+", " ".join(line.text for line in lines).casefold())
        phrases = {
            zlib.crc32(" ".join(words[first : first + _WORDS_IN_A_PHRASE]).encode())
            for first in range(max(len(words) - _WORDS_IN_A_PHRASE + 1, 1))
        }
        return cls(
            meeting_name(name),
            is_named,
            frozenset(line.speaker for line in lines),
            frozenset(line.start for line in lines if line.start_or_none is not None),
            tuple(heapq.nsmallest(_PHRASES_KEPT, phrases)),
        )

    def is_copy_of(self, other: Self) -> bool:
        sample = sorted({*self.phrases, *other.phrases})[:_PHRASES_KEPT]
        shared = len(set(sample).intersection(self.phrases, other.phrases)) / len(sample)
        if self.name == other.name:
            times = len(self.starts & other.starts) / max(len(self.starts | other.starts), 2)
            return shared >= _SHARE_WITH_ONE_NAME or times >= _SHARE_OF_TIMES
        is_telling = len(sample) >= _TELLING_PHRASES or self.speakers == other.speakers
        may_be_one = is_telling and not (self.is_named and other.is_named)
        return may_be_one and shared >= _SHARE_WITH_TWO_NAMES


def group_copies(sketches: Sequence[Sketch]) -> list[list[int]]:
    """For each meeting, the places of its copies in `sketches`."""
    meetings: dict[int, list[int]] = {}
    known: defaultdict[str | int, set[int]] = defaultdict(set)
    for place, sketch in enumerate(sketches):
        keys: list[str | int] = [sketch.name, *sketch.phrases[:_PHRASES_LOOKED_UP]]
        alike = [*sorted(known[sketch.name]), *sorted(set().union(*(known[key] for key in keys)))]
        first = next((each for each in alike if sketch.is_copy_of(sketches[each])), place)
        meetings.setdefault(first, []).append(place)
        for key in keys:
            known[key].add(first)
    return list(meetings.values())
