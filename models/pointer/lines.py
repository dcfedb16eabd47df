"""What the cues need to know of a line, worked out once however many questions it is near."""

import re
from dataclasses import dataclass
from functools import lru_cache

from pipeline.talk.samples.questions import YOU
from pipeline.talk.transcripts.types import PLAYER_TAG

ME_WORDS = ("i", "me", "my")
_ME = re.compile(rf"\b({'|'.join(ME_WORDS)})\b", re.IGNORECASE)


@dataclass(frozen=True)
class LineFacts:
    words: int
    asks: bool
    has_you: bool
    has_me: bool
    named: frozenset[int]


@lru_cache(maxsize=2**12)
def facts_of(text: str) -> LineFacts:
    named = frozenset(map(int, PLAYER_TAG.findall(text)))
    return LineFacts(
        len(text.split()), "?" in text, bool(YOU.search(text)), bool(_ME.search(text)), named
    )
