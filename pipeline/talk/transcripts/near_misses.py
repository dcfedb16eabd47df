"""Words that are probably a player's name, and are not read as one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from rapidfuzz.distance import OSA

from pipeline.corpus.roster import unaccented
from pipeline.corpus.types import Game
from pipeline.talk.transcripts.names import Names, surname
from pipeline.talk.transcripts.types import Line, Utterance
from pipeline.talk.transcripts.wordlike import WORDLIKE

_WORD = re.compile(r"[^\W\d_]{3,30}")
_MID_SENTENCE_OR_CALLED = re.compile(r"(?<=[\w,] )[^\W\d_]{3,30}|[^\W\d_]{3,30}(?=,|['’]s)")


@dataclass(frozen=True)
class NearMiss:
    alias: str
    player: str
    count: int
    file: str  # where it is first found
    line: int


class NearMisses:
    """Gathered game by game, and judged at the end, when the corpus's ordinary words are known."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str], NearMiss] = {}
        self._words: Counter[str] = Counter()

    def add(
        self,
        game: Game,
        names: Names,
        file: str,
        lines: Sequence[Line],
        utterances: Sequence[Utterance],
    ) -> None:
        # Anonymised text holds only the words that were not taken as names.
        text = re.sub(r"\[(?:Player\d+|Someone)\]", "0", "\n".join(u.text for u in utterances))
        words = Counter(_WORD.findall(text))
        self._words.update(words)
        spellings = _spellings(game, names)
        prominent = set(_MID_SENTENCE_OR_CALLED.findall(text))
        for word, count in words.items():
            player = _meant(word, spellings, word in prominent)
            if player and word not in game.players:
                first = re.search(rf"(?<![^\W\d_]){word}(?![^\W\d_])", text)
                line = lines[text.count("\n", 0, first.start() if first else 0)].number
                miss = self._found.get((word, player), NearMiss(word, player, 0, file, line))
                self._found[word, player] = replace(miss, count=miss.count + count)

    def likely(self) -> list[NearMiss]:
        """Most frequent first, without Make for Mike where the corpus also says "make"."""
        misses = [
            miss
            for miss in self._found.values()
            if miss.alias.islower() or not self._words[miss.alias.lower()]
        ]
        return sorted(misses, key=lambda miss: (-miss.count, miss.alias))


def likely_player(speaker: str, game: Game, names: Names) -> str | None:
    """Whom a speaker who is not on the roster may be."""
    spellings = _spellings(game, names)
    guesses = (_meant(word.title(), spellings, True) for word in _WORD.findall(speaker))
    return next(filter(None, guesses), None)


def _spellings(game: Game, names: Names) -> dict[str, str]:
    """Each one-word name in small letters, and the player that it means."""
    forms = [(form, game.players[player]) for form, player in names.forms.items()]
    forms += [(last, name) for name in game.players if (last := surname(name))]
    return {unaccented(form).lower(): name for form, name in forms if _WORD.fullmatch(form)}


def _meant(word: str, spellings: Mapping[str, str], is_prominent: bool) -> str | None:
    """`is_prominent`: its capital is not only that of a sentence's first word."""
    if word.title() in WORDLIKE:
        return None
    small = word.lower() if word.isascii() else unaccented(word).lower()
    if small in spellings or word.islower():
        return spellings.get(small)
    return next(_resembled(small, spellings.items(), is_prominent), None)


def _resembled(word: str, names: Iterable[tuple[str, str]], is_prominent: bool) -> Iterator[str]:
    for name, player in names:
        if word[0] != name[0] and {word[0], name[0]} != {"c", "k"}:
            continue
        shorter = min(len(word), len(name))
        is_short_form = name.startswith(word) and (is_prominent or shorter > 4)
        is_safe = is_prominent or shorter > 4 or sorted(word) == sorted(name)
        # OSA counts letters added, dropped, changed or swapped with a neighbour.
        if is_short_form or (is_safe and OSA.distance(word, name) <= (2 if shorter > 6 else 1)):
            yield player
