"""A conversation as the encoder reads it: sentence by sentence, under stand-in names."""

import re
import zlib
from bisect import bisect, bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from pipeline.talk.samples.sentences import sentence_spans
from pipeline.talk.samples.types import Conversation
from pipeline.talk.transcripts.types import PLAYER_TAG, Utterance

NO_PLAYER = -1

# A stand-in keeps only the sex that a name suggests, so a model cannot use who the people are.
_FEMALE = "Alice Amy Anna Emily Emma Jane Jessica Julia Karen Kate Laura Linda Lisa Lucy Maria Mary"
_MALE = "Adam Alan Andrew Ben Brian Dan Dave Eric Gary George Greg Henry Ian Jake Jason Jeff Kevin"
_EITHER = "Alex Sam Chris Taylor Casey Jamie Morgan Riley Charlie Jesse Robin Kelly Dana Avery"
_CLEAR_SEX = 0.4
_OUTSIDER = "Someone"
_NAME_OR_OUTSIDER = re.compile(rf"{PLAYER_TAG.pattern}|\[{_OUTSIDER}\]")
_SEED_LINES = 5
_WORD = re.compile(r"(?:\[\w+\]|[\w'’])+")


@dataclass(frozen=True)
class Sentence:
    line: int
    span: tuple[int, int]  # in the line's anonymised text
    speaker: int
    heading: str  # "\nName:" where the speaker changes
    text: str
    mentions: tuple[tuple[int, int, int], ...]  # start and end in `text`, and the player
    pronouns: tuple[tuple[int, int], ...]  # spans in `text`


@dataclass(frozen=True)
class Script:
    """Players are numbered in order of appearance, so the roster's order changes nothing."""

    sentences: tuple[Sentence, ...]
    numbers: tuple[int, ...]  # of each player on the roster
    femininity: tuple[float, ...]  # of each player's name, by number: -1 (he) to 1 (she)

    @property
    def players(self) -> int:
        return len(self.numbers)


def script_of(talk: Conversation, femininity: Sequence[float]) -> Script:
    """`femininity` is in the roster's order."""
    order = _in_order_of_appearance(talk)
    numbers = {player: number for number, player in enumerate(order)}
    by_number = tuple(femininity[player] for player in order)
    names = _stand_ins(talk, by_number)
    sentences: list[Sentence] = []
    for index, line in enumerate(talk.lines):
        speaker = NO_PLAYER if line.speaker is None else numbers[line.speaker]
        for span in sentence_spans(line.text):
            is_new_turn = not sentences or sentences[-1].speaker != speaker
            name = _OUTSIDER if speaker == NO_PLAYER else names[speaker]
            heading = f"\n{name}:" if is_new_turn else ""
            spoken = _spoken(line, span, numbers, names)
            sentences.append(Sentence(index, span, speaker, heading, *spoken))
    return Script(tuple(sentences), tuple(numbers[each] for each in sorted(order)), by_number)


def seed_of(talk: Conversation) -> int:
    """From the opening words: each talk has its own, whatever it or its people are called."""
    opening = " ".join(PLAYER_TAG.sub("", line.text) for line in talk.lines[:_SEED_LINES])
    return zlib.crc32(opening.encode())


def _in_order_of_appearance(talk: Conversation) -> list[int]:
    appearing = [
        int(player)
        for line in talk.lines
        for player in (line.speaker, *PLAYER_TAG.findall(line.text))
        if player is not None
    ]
    by_name = sorted(range(len(talk.game.players)), key=talk.game.players.__getitem__)
    return list(dict.fromkeys([*appearing, *by_name]))


def _stand_ins(talk: Conversation, femininity: Sequence[float]) -> list[str]:
    rng = np.random.default_rng(seed_of(talk))
    spoken = {word for line in talk.lines for word in re.findall(r"[A-Z][a-z]+", line.text)}
    pools = [
        sorted(rng.permutation(names.split()).tolist(), key=spoken.__contains__)
        for names in (_MALE, _EITHER, _FEMALE)
    ]
    names = []
    for value in femininity:
        pool = pools[1 + (value > _CLEAR_SEX) - (value < -_CLEAR_SEX)]
        names.append(pool[0])
        # A large group shares names. The heads are told whose each mention is, so little is lost.
        pool.append(pool.pop(0))
    return names


def _spoken(
    line: Utterance, span: tuple[int, int], numbers: dict[int, int], names: Sequence[str]
) -> tuple[str, tuple[tuple[int, int, int], ...], tuple[tuple[int, int], ...]]:
    """A sentence's text, mentions and pronouns."""
    start, end = span
    parts, mentions, reached = [], [], start
    tag_ends, shifts = [], [-start]
    for tag in _NAME_OR_OUTSIDER.finditer(line.text, start, end):
        name = _OUTSIDER if tag[1] is None else names[numbers[int(tag[1])]]
        place = tag.start() + shifts[-1]
        if tag[1] is not None:
            mentions.append((place, place + len(name), numbers[int(tag[1])]))
        parts += [line.text[reached : tag.start()], name]
        reached = tag.end()
        tag_ends.append(reached)
        shifts.append(shifts[-1] + len(name) - len(tag[0]))
    first, last = (bisect_left(line.pronouns, edge, key=attrgetter("start")) for edge in span)
    pronouns = []
    for pronoun in line.pronouns[first:last]:
        shift = shifts[bisect(tag_ends, pronoun.start)]
        pronouns.append((pronoun.start + shift, pronoun.end + shift))
    return "".join([*parts, line.text[reached:end]]), tuple(mentions), tuple(pronouns)


def as_recognised(talk: Conversation) -> Conversation:
    """In lower case and without punctuation, as some recognisers write. The labels still hold."""
    return Conversation(talk.game, tuple(map(recognised_line, talk.lines)))


def recognised_line(line: Utterance) -> Utterance:
    text = ""
    moved: dict[int, int] = {}
    for word in _WORD.finditer(line.text):
        text += " " if text else ""
        moved |= {place: len(text) + place - word.start() for place in range(*word.span())}
        text += word[0] if "[" in word[0] else word[0].lower()
    pronouns = tuple(
        replace(each, start=moved[each.start], end=moved[each.end - 1] + 1)
        for each in line.pronouns
    )
    return replace(line, text=text, pronouns=pronouns)
