"""A line of talk: as a file gave it (`Line`), and anonymised (`Utterance`)."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

MASK = "[MASK]"
PLAYER_TAG = re.compile(r"\[Player(\d+)\]")

# Labels that name no one player.
EVERYONE = -1
UNKNOWN = -2
NOBODY = -3  # as an addressee: a back-channel, or talk to oneself
ABSENT = -4  # as a pronoun's referent: someone who is not a player

NO_REPLY = -1  # in place of an earlier line, where a line answers none

# The start of every line in a transcript that has no times. No comparison with it is true.
NO_TIME = math.nan

Span = tuple[int, int]  # `text[start:end]`


def player_tag(player: int) -> str:
    return f"[Player{player}]"


@dataclass(frozen=True)
class Referent:
    """The pronoun at `text[start:end]` is labelled with this name, "Absent" or "Unknown"."""

    start: int
    end: int
    name: str


@dataclass(frozen=True)
class Line:
    """Real names, seconds on the transcript's clock, and `text` with its labels taken out."""

    number: int  # where it stands in its file, for messages
    start: float  # NO_TIME in a transcript without times, where `end` is None
    end: float | None
    speaker: str  # empty where the file names none
    text: str
    addressee: str | None = None  # a name, "Everyone", "Nobody" or "Unknown"
    referents: tuple[Referent, ...] = ()
    speaker_confidence: float | None = None  # from 0 to 1, where whom told the voices apart
    # Its labels come from a corrected file of answers, so they are no fair test of the model.
    is_corrected: bool = field(default=False, compare=False)
    # The aliases that occur in it, each with its player. A file of answers carries them.
    aliases: tuple[tuple[str, str], ...] = ()
    # A label: the place in the list of the earlier line that this one answers, or NO_REPLY.
    replies_to: int | None = None
    # The researcher's own columns, such as a phase or a condition: each heading and its cell.
    variables: tuple[tuple[str, str], ...] = field(default=(), compare=False)

    @property
    def start_or_none(self) -> float | None:
        """For JSON and CSV, which have no NaN."""
        return None if math.isnan(self.start) else self.start

    def part(self, start: int, end: int) -> Self:
        """This line with only `text[start:end]`, and the referents that lie within it."""
        words = self.text[start:end]
        start += len(words) - len(words.lstrip())
        referents = tuple(
            Referent(each.start - start, each.end - start, each.name)
            for each in self.referents
            if start <= each.start < end
        )
        return replace(self, text=words.strip(), referents=referents)


def has_times(lines: Sequence[Line]) -> bool:
    """A transcript has a start on every line, or on none."""
    return not lines or not math.isnan(lines[0].start)


@dataclass(frozen=True)
class Pronoun:
    """A pronoun at `text[start:end]`, with its player, ABSENT, UNKNOWN, or None if unlabelled."""

    start: int
    end: int
    player: int | None


@dataclass(frozen=True)
class Utterance:
    """One `Line`, with its labels as numbers and no player's name left in `text`.

    Every `[PlayerN]` in `text` is a real mention, and `[MASK]` never occurs in it. `pronouns` lists
    each he, she, him, her and his, labelled or not, in the same order as in the `Line`.
    """

    game: str
    index: int  # the place in the game's lines, from 0
    start: float
    end: float | None
    speaker: int | None  # None for someone who is not on the roster
    speaker_name: str  # `[PlayerN]` for a player
    text: str
    addressee: int | None = None  # a player, EVERYONE, NOBODY or UNKNOWN
    pronouns: tuple[Pronoun, ...] = ()
    replies_to: int | None = None  # the `index` of an earlier line, or NO_REPLY

    def without_labels(self) -> Self:
        pronouns = tuple(replace(pronoun, player=None) for pronoun in self.pronouns)
        return replace(self, addressee=None, pronouns=pronouns, replies_to=None)

    def __str__(self) -> str:
        return f"{self.speaker_name}: {self.text}" if self.speaker_name else self.text


def has_reply_labels(lines: Sequence[Line | Utterance]) -> bool:
    return any(line.replies_to is not None for line in lines)


@dataclass(frozen=True)
class Reply:
    """What a model says of one line's reply links."""

    target: int  # the place of the earlier line that it answers, or NO_REPLY
    confidence: float  # in that
    answered: float  # the probability that another person answers this line


@dataclass(frozen=True)
class Answer:
    """A model's answer about one `Line`. It is written beside the labels, and never read as one."""

    line: int  # the place in the list of lines, from 0
    task: Literal["sti", "pcr"]
    pronoun: tuple[int, int] | None  # for PCR: one of `pronoun_spans(line.text)`
    predicted: str | None  # as `label_name` spells it; None where it is left open
    confidence: float
    probabilities: Mapping[str, float]
    # For STI: the span of the line's text that this answer is about. None for the whole line.
    sentence: tuple[int, int] | None = None
    reply: Reply | None = None  # for STI, from a model that has learnt reply links
