"""What needs a transcript's times: a video, and the formats that must have start and end."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from pipeline.base.errors import refuse
from pipeline.talk.transcripts.types import Line, has_times

_SECONDS_A_WORD = 0.4
_SHORTEST = 1.0


def check_has_times(transcript: Path, lines: Sequence[Line], media: Path | None) -> None:
    """Refuse to pair a video or pose file with a transcript that has no times."""
    if media and not has_times(lines):
        cause = f"it has no times, so its lines cannot be found in {media.name}"
        raise refuse(transcript, cause, f"Export it with times, or leave out {media.name}.")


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
