"""A game's whole conversation, for models that read it once and answer every question in it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from pipeline.corpus.types import Game
from pipeline.talk.transcripts.types import Utterance


@dataclass(frozen=True)
class Said:
    """An `Utterance` without its labels."""

    speaker: int | None
    text: str
    start: float
    end: float | None
    pronouns: tuple[tuple[int, int], ...]  # spans of `text`, in the order of `Sample.place`


@dataclass(frozen=True, eq=False)
class Talk:
    """Every example of a game shares one of these, so it is compared by identity."""

    game: Game
    lines: tuple[Said, ...]


def talks_of(games: Iterable[Game], utterances: Iterable[Utterance]) -> dict[str, Talk]:
    lines = defaultdict(list)
    for each in utterances:
        pronouns = tuple((pronoun.start, pronoun.end) for pronoun in each.pronouns)
        lines[each.game].append(Said(each.speaker, each.text, each.start, each.end, pronouns))
    return {game.name: Talk(game, tuple(lines[game.name])) for game in games}
