"""Who speaks when: the voices of short windows, grouped into the speakers of a whole recording."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment

from pipeline.talk.speech.segmenter import WINDOW_TICKS, SoundWindow, window_starts
from pipeline.talk.speech.settings import MOST_SPEAKERS
from pipeline.talk.speech.sound import TICK, TICK_SAMPLES, Samples

_SHORTEST_VOICE = 0.2  # seconds; less gives no voiceprint at all
_RELIABLE_VOICE = 1.0  # seconds alone; a shorter voice may join a speaker, but not start one
# Cosine of two groups' mean voiceprints. Higher splits one person in two; lower merges two people.
_SAME_SPEAKER = 0.85
# Four voiceprints or fewer may come from one sentence, so they are merged at a lower similarity.
_ONE_SENTENCE, _SAME_SPEAKER_BY_ONE_SENTENCE = 4, 0.75
_SURELY_SAME_SPEAKER = 0.92  # used instead where the user gave the number of speakers
# Within a window, the segmenter tells voices apart better than voiceprints do. Two groups are two
# people if this share of the smaller group's voices are in a window with one of the other's.
_OFTEN_TOGETHER = 0.2
# After a pause, the segmenter may mistake a similar voice for the last one. So a long enough
# stretch goes to another speaker if its own voiceprint is nearer to theirs by this much.
_PAUSE, _SHORTEST_STRETCH, _CLEARLY_NEARER = 0.5, 0.5, 0.1  # seconds, seconds, cosine
_MOST_CLUSTERED = 2000  # voices; the memory for clustering grows with their square

Voiceprint = Callable[[Samples], NDArray[np.float32]]


@dataclass(frozen=True)
class Stretch:
    """A part of a voice, between pauses."""

    ticks: slice  # of its window
    voiceprint: NDArray[np.float32]


@dataclass(frozen=True)
class Voice:
    """One voice in one window."""

    start: int  # the window's, in ticks
    speaking: NDArray[np.float16]  # (tick,) probability
    seconds_alone: float
    voiceprint: NDArray[np.float32]
    stretches: tuple[Stretch, ...] = ()

    def to_json(self) -> list[Any]:
        parts = [
            [one.ticks.start, one.ticks.stop, one.voiceprint.tolist()] for one in self.stretches
        ]
        speaking, whole = self.speaking.tolist(), self.voiceprint.tolist()
        return [self.start, speaking, self.seconds_alone, whole, parts]

    @staticmethod
    def from_json(stored: list[Any]) -> "Voice":
        start, speaking, seconds, whole, parts = stored
        stretches = tuple(Stretch(slice(a, b), np.array(one, np.float32)) for a, b, one in parts)
        return Voice(
            start, np.array(speaking, np.float16), seconds, np.array(whole, np.float32), stretches
        )


def hear_voices(window: SoundWindow, voiceprint: Voiceprint) -> list[Voice]:
    active = window.speaking > 0.5
    alone = active & (active.sum(axis=1, keepdims=True) == 1)
    voices, by_tick = [], window.samples.reshape(-1, TICK_SAMPLES)
    for voice in np.flatnonzero(active.sum(axis=0) * TICK >= _SHORTEST_VOICE):
        seconds_alone = float(alone[:, voice].sum() * TICK)
        ticks = (alone if seconds_alone >= _SHORTEST_VOICE else active)[:, voice]
        speaking = window.speaking[:, voice].astype(np.float16)
        whole = voiceprint(by_tick[ticks].ravel())
        stretches = tuple(
            Stretch(slice(int(run[0]), int(run[-1]) + 1), voiceprint(by_tick[run].ravel()))
            for run in _between_pauses(np.flatnonzero(alone[:, voice]))
        )
        voices.append(Voice(window.start, speaking, seconds_alone, whole, stretches))
    return voices


def _between_pauses(ticks: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """The runs that are long enough; none where there is no pause."""
    runs = np.split(ticks, np.flatnonzero(np.diff(ticks) * TICK > _PAUSE) + 1)
    return [run for run in runs if len(runs) > 1 and len(run) * TICK >= _SHORTEST_STRETCH]


def speaker_activity(
    windows: Sequence[list[Voice]], duration: float, speakers: int | None
) -> NDArray[np.float32]:
    """(tick, speaker) probability of speaking. There may be fewer speakers than were asked for."""
    coverage = np.zeros((math.ceil(duration / TICK), 1), np.float32)  # the windows over each tick
    voices = [voice for window in windows for voice in window]
    if not voices:
        return coverage
    for start in window_starts(duration):
        coverage[start : start + WINDOW_TICKS] += 1
    centres = _speaker_voiceprints(voices, speakers)
    activity = np.zeros((len(coverage), len(centres)), np.float32)
    for window in filter(None, windows):
        likeness = np.array([voice.voiceprint for voice in window]) @ centres.T
        # Two voices of one window are two people, as long as there are enough people.
        chosen = likeness.argmax(axis=1)
        rows, columns = linear_sum_assignment(likeness, maximize=True)
        chosen[rows] = columns
        for voice, speaker in zip(window, chosen, strict=True):
            owners = np.full(len(voice.speaking), speaker)
            for stretch in voice.stretches:
                nearness = centres @ stretch.voiceprint
                if nearness.max() > nearness[speaker] + _CLEARLY_NEARER:
                    owners[stretch.ticks] = nearness.argmax()
            ticks = np.arange(min(len(owners), len(activity) - voice.start))
            activity[voice.start + ticks, owners[ticks]] += voice.speaking[ticks]
    return activity / coverage


def _speaker_voiceprints(voices: Sequence[Voice], speakers: int | None) -> NDArray[np.float32]:
    """(speaker, feature)"""
    reliable = [voice for voice in voices if voice.seconds_alone >= _RELIABLE_VOICE]
    tree = _VoiceTree(reliable or voices)
    if speakers is None:
        speakers = 1
        while speakers < MOST_SPEAKERS and tree.has_speakers(speakers + 1, is_given=False):
            speakers += 1
    else:
        # Where someone says next to nothing, the full number would split the main speaker.
        while speakers > 1 and not tree.has_speakers(speakers, is_given=True):
            speakers -= 1
    return tree.centres(tree.groups(speakers))


class _VoiceTree:
    """Voices joined by Ward's method, in which a stray voice seldom gets a group of its own."""

    def __init__(self, voices: Sequence[Voice]) -> None:
        windows = np.unique([voice.start for voice in voices], return_inverse=True)[1]
        kept = np.flatnonzero(windows % math.ceil(len(voices) / _MOST_CLUSTERED) == 0)
        self._windows = windows[kept]
        self._prints = np.array([voices[place].voiceprint for place in kept.tolist()])
        self._tree = linkage(self._prints, "ward") if len(kept) > 1 else None

    def groups(self, count: int) -> NDArray[np.bool_]:
        """(group, voice), with up to `count` groups."""
        labels = np.ones(1) if self._tree is None else fcluster(self._tree, count, "maxclust")
        return np.unique(labels)[:, None] == labels

    def centres(self, groups: NDArray[np.bool_]) -> NDArray[np.float32]:
        sums = groups @ self._prints
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def has_speakers(self, count: int, *, is_given: bool) -> bool:
        """Whether every two of so many groups sound different, or are often heard side by side."""
        groups = self.groups(count)
        centres = self.centres(groups)
        side_by_side = np.array(
            [[len({*self._windows[a]} & {*self._windows[b]}) for b in groups] for a in groups]
        )
        smaller = np.minimum.outer(groups.sum(axis=1), groups.sum(axis=1))
        together = side_by_side >= _OFTEN_TOGETHER * smaller
        limit = np.where(smaller > _ONE_SENTENCE, _SAME_SPEAKER, _SAME_SPEAKER_BY_ONE_SENTENCE)
        distinct = together | (centres @ centres.T < (_SURELY_SAME_SPEAKER if is_given else limit))
        return len(groups) == count and bool(distinct[np.triu_indices(count, 1)].all())
