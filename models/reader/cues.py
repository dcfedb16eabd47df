"""What can be counted without a language model: the words' form, and the order of turns."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from models.reader.script import NO_PLAYER, Script

Array = NDArray[np.float32]

BACKCHANNEL_WORDS = 3


def _has(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.IGNORECASE).search


_GROUP = "(?:everyone|everybody|guys|folks)"
_SENTENCE_PATTERNS = {
    "you": _has(r"\b(?:you|your|yours|yourself)\b(?! know\b)"),
    "you all": _has(
        r"\b(?:you (?:guys|all|lot)|y'all|(?:all|any|each) of you"
        rf"|(?:thanks|thank you|hi|hey|hello|morning|welcome|okay|bye) {_GROUP}"
        r"|(?:does|did|has|is|can|would) any(?:one|body)"
        r"|any (?:other |more )?(?:questions|comments|ideas|thoughts))\b"
        rf"|(?:^|, ){_GROUP}(?:[,.?!]|$)"
    ),
    "the group": _has(rf"\b(?:you (?:two|both)|both of you|any(?:one|body)|{_GROUP})\b"),
    "me": _has(r"\b(?:i|me|my)\b"),
    "we": _has(r"\b(?:we|us|our|let's)\b"),
    "he or she": _has(r"\b(?:he|she|him|her|his)\b"),
    "question": _has(r"\?"),
    "reply": _has(r"^\W*(?:yes|yeah|yep|no|nope|right|sure|exactly|oh|well|because|but)\b"),
}
SENTENCE_CUES = (*_SENTENCE_PATTERNS, "length", "short", "opens a turn", "ends a turn")

_OPENERS = r"(?:(?:so|and|but|okay|ok|hey|hi|well|oh|now|wait|yeah|yes|no|uh|um|thanks)\W+)*"
_BEFORE_A_NAME = {
    "opens": _has(rf"^\W*{_OPENERS}$"),
    "comma before": _has(r"[,–—-] ?$"),
    "object": _has(
        r"\b(?:to|with|for|of|about|from|at|by|and|or|is|am|i'm|it's|tell|told|met|saw|seen|gave"
        r"|(?:ask|call|help|invite|email|meet|give|send|trust|believe)(?:e?d|ing)?) $"
    ),
}
_AFTER_A_NAME = {
    "closes": _has(r"^\W*$"),
    "comma after": _has(r"^ ?(?:[,:!?–—-]|\.\.)"),
    "possessive": _has(r"^['’]s\b"),
    "subject": _has(r"^ (?:is|was|has|had|said|says|and)\b"),
}
MENTION_CUES = (*_BEFORE_A_NAME, *_AFTER_A_NAME, "set off")
_REACH = 60  # characters on each side of a name

_FADES = (0.5, 0.85, 0.97)  # the share of its weight that an event keeps, a sentence further on
_RANKS = 3
_FADED_EVENTS = ("words", "questions", "named", "exchanges", "calls them", "called by them")
TURN_CUES = 2 * (2 * (_RANKS + 1) + len(_FADES) * len(_FADED_EVENTS)) + 2


def word_counts(script: Script) -> NDArray[np.int_]:
    return np.array([len(each.text.split()) for each in script.sentences])


def speakers_of(script: Script) -> NDArray[np.int_]:
    return np.array([each.speaker for each in script.sentences])


def sentence_cues(script: Script) -> Array:
    """(sentence, cue), in the order of SENTENCE_CUES."""
    found = [
        [bool(search(each.text)) for search in _SENTENCE_PATTERNS.values()]
        for each in script.sentences
    ]
    words, changes = word_counts(script), np.diff(speakers_of(script)) != 0
    length = np.log1p(np.minimum(words, 40)) / 2
    rest = [length, words <= BACKCHANNEL_WORDS, np.r_[True, changes], np.r_[changes, True]]
    return np.column_stack([found, *rest]).astype(np.float32)


def mentions_of(script: Script) -> NDArray[np.int_]:
    """(mention, its sentence and its player)."""
    pairs = [
        (index, player)
        for index, sentence in enumerate(script.sentences)
        for _, _, player in sentence.mentions
    ]
    return np.array(pairs, int).reshape(-1, 2)


def mention_cues(script: Script) -> Array:
    """(mention, cue), in the order of MENTION_CUES."""
    rows = []
    for sentence in script.sentences:
        for start, end, _ in sentence.mentions:
            head, tail = (
                sentence.text[max(start - _REACH, 0) : start],
                sentence.text[end : end + _REACH],
            )
            cues = {name: bool(search(head)) for name, search in _BEFORE_A_NAME.items()}
            cues |= {name: bool(search(tail)) for name, search in _AFTER_A_NAME.items()}
            on_the_left = cues["opens"] or cues["comma before"]
            cues["set off"] = on_the_left and (cues["closes"] or cues["comma after"])
            rows.append([cues[name] for name in MENTION_CUES])
    return np.array(rows, np.float32).reshape(-1, len(MENTION_CUES))


def are_set_off(script: Script) -> Array:
    """1 for each mention that punctuation sets off, as when it calls someone; else 0."""
    return mention_cues(script)[:, MENTION_CUES.index("set off")]


def turn_cues(script: Script) -> Array:
    """(sentence, player, cue): how each player stands to the speaker, before and after."""
    speakers, words = speakers_of(script), word_counts(script)
    speaks = speakers[:, None] == np.arange(script.players)
    named, called = np.zeros((2, *speaks.shape))
    sentence, player = mentions_of(script).T
    is_set_off = are_set_off(script)
    np.maximum.at(called, (sentence, player), is_set_off)
    np.maximum.at(named, (sentence, player), 1 - is_set_off)
    asks = sentence_cues(script)[:, SENTENCE_CUES.index("question")]
    columns = (speaks, words, asks, named, called)
    before, after = _looking_back(*columns), _looking_back(*(each[::-1] for each in columns))[::-1]
    others = np.maximum(words.sum() - words @ speaks, 1)[speakers, None]
    whole = np.broadcast_arrays(words @ speaks / others * ~speaks, 2 / script.players)
    return np.concatenate([before, after, np.stack(whole, -1)], -1).astype(np.float32)


def _looking_back(
    speaks: NDArray, words: NDArray, asks: NDArray, named: NDArray, called: NDArray
) -> NDArray:
    holds_the_floor = speaks & (words > BACKCHANNEL_WORDS)[:, None]
    by_anyone = _faded(np.stack([speaks * words[:, None] / 4, speaks * asks[:, None], named], -1))
    with_the_speaker = np.zeros_like(by_anyone)
    previous = np.r_[np.zeros_like(speaks[:1]), speaks[:-1]]
    for speaker in np.flatnonzero(speaks.any(0)):
        now, just_now = speaks[:, speaker, None], previous[:, speaker, None]
        events = [
            now & previous | just_now & speaks,
            now * called,
            speaks * called[:, speaker, None],
        ]
        with_the_speaker[now[:, 0]] = _faded(np.stack(events, -1))[now[:, 0]]
    recent = [_recency(each, speaks) for each in (speaks, holds_the_floor)]
    return np.concatenate([*recent, by_anyone, with_the_speaker], -1)


def _faded(events: NDArray) -> NDArray:
    """Sums of the earlier events, in which the older count for less."""
    # A loop, as importing scipy.signal for its filter takes longer.
    fades, fresh = np.repeat(_FADES, events.shape[-1]), np.tile(events, len(_FADES))
    sums = np.zeros(fresh.shape)
    for now in range(1, len(sums)):
        sums[now] = fades * sums[now - 1] + fresh[now - 1]
    return np.log1p(sums) / 2


def _recency(events: NDArray, speaks: NDArray) -> NDArray:
    """Which other players had the latest events, and how long ago."""
    now = np.arange(len(events))[:, None]
    latest = np.where(speaks, NO_PLAYER, np.maximum.accumulate(np.where(events, now, -1)))
    ranked = -np.sort(-latest, axis=1)[:, :_RANKS]
    ranked = np.pad(ranked, ((0, 0), (0, _RANKS - ranked.shape[1])), constant_values=-1)
    nearness = 1 / np.sqrt(np.maximum(now - latest, 1))
    cues = np.concatenate([latest[..., None] == ranked[:, None], nearness[..., None]], -1)
    return cues * (latest >= 0)[..., None]
