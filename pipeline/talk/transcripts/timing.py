"""End times for the formats that must have them."""

from collections.abc import Sequence
from itertools import pairwise

from pipeline.talk.transcripts.types import Line

_SECONDS_A_WORD = 0.4
_SHORTEST = 1.0


def display_ends(lines: Sequence[Line]) -> list[float]:
    """Each line's own end; without one, the time its words take, cut at the next later start."""
    starts = sorted({line.start for line in lines})
    following = dict(pairwise(starts))
    ends = []
    for line in lines:
        spoken = line.start + max(_SHORTEST, _SECONDS_A_WORD * len(line.text.split()))
        estimate = round(min(spoken, following.get(line.start, spoken)), 3)
        ends.append(estimate if line.end is None else line.end)
    return ends
