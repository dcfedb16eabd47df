"""Talk as some speech recognisers give it: in lower case, and without punctuation."""

import re
from dataclasses import replace

from pipeline.talk.samples.types import Conversation
from pipeline.talk.transcripts.types import Utterance

_WORD = re.compile(r"(?:\[\w+\]|[\w'’])+")


def as_recognised(talk: Conversation) -> Conversation:
    """The same lines and pronouns, so that the same labels hold."""
    return Conversation(talk.game, tuple(map(_as_recognised, talk.lines)))


def _as_recognised(line: Utterance) -> Utterance:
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
