"""Which seconds of a video to look at: those in which one player speaks alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

SECONDS = 1.0  # of a stretch: about four syllables
_MOST_A_SPEAKER, _ALWAYS_A_SPEAKER = 20, 12  # stretches; fewer seldom make a match sure
_MOST_OF_THE_VIDEO = 1 / 3  # a second of lips costs more than one of poses
_ROUNDING = 1e-6


@dataclass(frozen=True)
class SpeechSpan:
    """Someone speaks from `start` to `end`, in seconds of the video."""

    start: float
    end: float
    speaker: int | None  # Player#, or None for someone who is not on the roster


def solo_turns(turns: Sequence[SpeechSpan], duration: float) -> Iterator[SpeechSpan]:
    """The parts of players' turns that nobody talks over and the video shows, in order."""
    edges = [(max(turn.start, 0), 1, turn.speaker) for turn in turns]
    edges += [(max(turn.end, 0), -1, turn.speaker) for turn in turns]
    edges.sort(key=lambda edge: edge[0])
    talking: Counter[int | None] = Counter()
    pieces = []
    for (start, change, speaker), (end, _, _) in pairwise(edges):
        talking[speaker] += change
        if start < min(end, duration):
            voices = list(+talking)
            pieces.append(
                SpeechSpan(start, min(end, duration), voices[0] if len(voices) == 1 else None)
            )
    for speaker, group in groupby(pieces, lambda piece: piece.speaker):
        if speaker is not None:
            run = list(group)
            yield SpeechSpan(run[0].start, run[-1].end, speaker)


def choose_stretches(turns: Sequence[SpeechSpan], duration: float) -> dict[float, int]:
    """From each stretch's start to its speaker, in order, spread over the whole recording."""
    starts: dict[int, list[float]] = defaultdict(list)
    for turn in solo_turns(turns, duration):
        assert turn.speaker is not None
        count = int((turn.end - turn.start + _ROUNDING) / SECONDS)
        # A line's times are least sure at its ends.
        first = (turn.start + turn.end - count * SECONDS) / 2
        starts[turn.speaker] += [round(first + n * SECONDS, 3) for n in range(count)]
    most, affordable = _MOST_A_SPEAKER, duration * _MOST_OF_THE_VIDEO / SECONDS
    while (
        most > _ALWAYS_A_SPEAKER
        and sum(min(most, len(times)) for times in starts.values()) > affordable
    ):
        most -= 1
    chosen = {
        float(part[len(part) // 2]): speaker
        for speaker, times in starts.items()
        if times
        for part in np.array_split(times, min(most, len(times)))
    }
    return dict(sorted(chosen.items()))


def speakers_at(
    starts: Sequence[float], turns: Sequence[SpeechSpan], duration: float
) -> dict[float, int]:
    """Those of earlier stretches in which, by these turns, one player still speaks alone."""
    slack = 0.1 * SECONDS
    return {
        start: turn.speaker
        for turn in solo_turns(turns, duration)
        for start in starts
        if turn.speaker is not None and turn.start - slack <= start <= turn.end - SECONDS + slack
    }
