"""Rosters and aliases by which spoken names are found, from the words alone and from no label."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from pipeline.corpus.types import Alias

_WORD = re.compile(r"[^\W\d_]+")
_SHORTEST_NICKNAME = 3


class Vocabulary:
    """How a corpus writes each word, which tells "Rach" from "Man"."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._counts = Counter(word for text in texts for word in _WORD.findall(text))

    def is_ordinary(self, word: str) -> bool:
        return self._counts[word.lower()] > self._counts[word] / 2

    def roster_name(self, name: str) -> str:
        """A roster's first word counts as a first name, unless it is "The": The Hold Voice."""
        first = name.split()[0]
        return f"The {name}" if first != "The" and self.is_ordinary(first) else name

    def short_forms(self, first_name: str) -> list[str]:
        """Rach for Rachel, where the corpus never has it as an ordinary word."""
        starts = (
            first_name[:end] for end in range(_SHORTEST_NICKNAME, len(first_name.rstrip(".")))
        )
        return [start for start in starts if not self._counts[start.lower()]]


def spoken_aliases(
    game: str, forms: Mapping[str, Iterable[str]], texts: Iterable[str]
) -> tuple[Alias, ...]:
    """Of each player's possible `forms`, those that are spoken and that fit no other player."""
    spoken = "\n".join(texts)
    pairs = sorted({(form, player) for player, each in forms.items() for form in each})
    claims = Counter(form for form, _ in pairs)
    return tuple(
        Alias(form, player, game)
        for form, player in pairs
        if claims[form] == 1
        and form not in forms
        and re.search(rf"(?<!\w){re.escape(form)}(?!\w)", spoken)
    )
