"""What a model reads (`Conversation`), and what it is asked (`Question`)."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from pipeline.corpus.types import Game
from pipeline.talk.transcripts.types import Span, Utterance

TASKS = ("sti", "pcr", "mpp")
TASK_TITLES = {
    "sti": "Who is being talked to",
    "pcr": "Who a pronoun means",
    "mpp": "Who is being named",
}


@dataclass(frozen=True, eq=False)
class Conversation:
    """A game's roster and anonymised lines, with no labels.

    All the questions about a game share one of these, so it is compared by identity.
    """

    game: Game
    lines: tuple[Utterance, ...]


def conversations_of(
    games: Iterable[Game], utterances: Iterable[Utterance]
) -> dict[str, Conversation]:
    lines = defaultdict(list)
    for utterance in utterances:
        lines[utterance.game].append(utterance.without_labels())
    return {game.name: Conversation(game, tuple(lines[game.name])) for game in games}


@dataclass(frozen=True)
class Question:
    """One masked line. The stages and params.yaml call a labelled question a sample."""

    game: str
    task: str
    line: int
    place: int  # which of the line's pronouns or names is masked
    players: int
    speaker: int
    start: float  # seconds on the transcript's clock
    end: float | None
    text: str  # holds `[MASK]`
    label: int | None  # a player, one of the negative labels, or None where unlabelled
    sentence: Span | None = None  # STI may ask about one span of the line's anonymised text
    # The neighbouring lines in the transcript's order, which `with_context` adds.
    before: tuple[Utterance, ...] = ()
    after: tuple[Utterance, ...] = ()

    @classmethod
    def about(
        cls, line: Utterance, players: int, task: str, text: str, label: int | None, place: int = 0
    ) -> Self:
        assert line.speaker is not None
        times = line.start, line.end
        return cls(line.game, task, line.index, place, players, line.speaker, *times, text, label)

    @property
    def known_until(self) -> float:
        """The last moment that is surely not after the line: its start, where it has no end."""
        return self.start if self.end is None else self.end
