"""Timed words and who speaks when, to lines of one sentence and one speaker."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pipeline.base.text.text import tidy
from pipeline.talk.speech.sound import TICK
from pipeline.talk.speech.words import HeardWord
from pipeline.talk.transcripts.types import Line

_PAUSE = 1.0  # seconds between words that end a line whatever the punctuation
_MOST_WORDS = 40  # Whisper sometimes leaves out all punctuation
# Seconds of speech that a cut inside a sentence must give to the right speaker. Word times are
# off by some tenths, so less would hand first and last words to the neighbours.
_WORTH_A_CUT = 0.6
_WORD_SLACK = 10  # ticks by which a word may miss the sound of its own microphone
_SENTENCE_END = re.compile(r"[.?!。？！؟।][\"”’)]?$")
_NO_END = re.compile(r"\b(Mr|Mrs|Ms|Dr|Prof|St|vs|[A-HJ-Z])\.$|\.\.$")
# "[Music]", "(laughs)" and "♪": Whisper's remarks, which could also be read as labels.
_REMARK = re.compile(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*|♪[^♪]*♪")


def make_lines(words: Sequence[HeardWord], activity: NDArray[np.float32]) -> list[Line]:
    """Speakers are numbered from 1, as they are first heard. `activity` is (tick, speaker)."""
    numbers: dict[int, int] = {}
    lines: list[Line] = []
    for sentence in _sentences(words):
        for speaker, part in _by_speaker(sentence, activity):
            if text := _text(part):
                name = f"Speaker {numbers.setdefault(speaker, len(numbers) + 1)}"
                start = max(round(part[0].start * TICK, 2), lines[-1].start if lines else 0)
                end = max(start, round(part[-1].end * TICK, 2))
                # It is 0 where the segmenter heard nobody, and the nearest speaker was taken.
                heard = _seconds(part, activity).sum(axis=0)
                sure = round(float(heard[speaker] / max(heard.sum(), TICK)), 2)
                lines.append(Line(len(lines) + 1, start, end, name, text, speaker_confidence=sure))
    return lines


def microphone_lines(
    words: Sequence[HeardWord], own: NDArray[np.bool_], anyone: NDArray[np.bool_], speaker: str
) -> Iterator[Line]:
    """One microphone's lines, unnumbered. `own` and `anyone` say in which ticks there is sound."""

    def is_bleed(word: HeardWord) -> bool:
        near = slice(max(0, word.start - _WORD_SLACK), word.end + _WORD_SLACK)
        return bool(anyone[word.start : word.end].any() and not own[near].any())

    for sentence in _sentences([word for word in words if not is_bleed(word)]):
        if text := _text(sentence):
            start, end = round(sentence[0].start * TICK, 2), round(sentence[-1].end * TICK, 2)
            yield Line(0, start, max(start, end), speaker, text)


def _text(words: Sequence[HeardWord]) -> str:
    text = tidy(_REMARK.sub("", "".join(word.text for word in words)))
    return text if any(map(str.isalnum, text)) else ""


def _seconds(words: Sequence[HeardWord], activity: NDArray[np.float32]) -> NDArray:
    """(word, speaker) how long each speaker is heard during each word."""
    return np.array([activity[word.start : word.end].sum(axis=0) for word in words]) * TICK


def _sentences(words: Sequence[HeardWord]) -> Iterator[Sequence[HeardWord]]:
    cuts = [place for place, pair in enumerate(pairwise(words), 1) if _sentence_ends(*pair)]
    for start, end in pairwise([0, *cuts, len(words)]):
        while end - start > _MOST_WORDS:
            places = range(start + _MOST_WORDS // 4, start + _MOST_WORDS)
            cut = max(places, key=lambda place: words[place].start - words[place - 1].end)
            yield words[start:cut]
            start = cut
        if end > start:
            yield words[start:end]


def _sentence_ends(word: HeardWord, following: HeardWord) -> bool:
    if (following.start - word.end) * TICK > _PAUSE:
        return True
    if following.begins_phrase and following.text.lstrip()[:1].isupper() and word.text[-1:] != ",":
        return True
    # "3.5" and "a.m." come as several words with no space between them.
    joined = word.text.isascii() and not following.text.startswith(" ")
    return bool(_SENTENCE_END.search(word.text)) and not (joined or _NO_END.search(word.text))


def _by_speaker(
    words: Sequence[HeardWord], activity: NDArray[np.float32]
) -> Iterator[tuple[int, Sequence[HeardWord]]]:
    seconds = _seconds(words, activity)
    before, total = seconds.cumsum(axis=0)[:-1], seconds.sum(axis=0)
    gains = before.max(axis=1) + (total - before).max(axis=1) - total.max()
    if len(gains) and gains.max() > _WORTH_A_CUT:
        cut = int(gains.argmax()) + 1
        yield from _by_speaker(words[:cut], activity)
        yield from _by_speaker(words[cut:], activity)
    else:
        yield (int(total.argmax()) if total.any() else _nearest_speaker(words, activity)), words


def _nearest_speaker(words: Sequence[HeardWord], activity: NDArray[np.float32]) -> int:
    """For words that only Silero heard."""
    reach = 1
    while True:
        near = activity[max(0, words[0].start - reach) : words[-1].end + reach].sum(axis=0)
        if near.any() or reach > len(activity):
            return int(near.argmax())
        reach *= 2
