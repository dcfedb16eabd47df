"""A question for a model: one masked line, and the lines around it."""

from dataclasses import dataclass

TASKS = ("sti", "pcr", "mpp")
TASK_TITLES = {
    "sti": "Who is being talked to",
    "pcr": "Who a pronoun means",
    "mpp": "Who is being named",
}


@dataclass(frozen=True)
class Target:
    """One way to mask a line."""

    task: str
    text: str  # holds `[MASK]`
    label: int | None  # a player, one of the negative labels, or None where unlabelled
    place: int = 0  # which of the line's pronouns or names is masked


@dataclass(frozen=True)
class Turn:
    """A line as a model may see it: anonymised, and with no label."""

    speaker: int | None
    speaker_name: str
    text: str
    start: float

    def __str__(self) -> str:
        return f"{self.speaker_name}: {self.text}" if self.speaker_name else self.text


@dataclass(frozen=True)
class Sample:
    """Times are on the transcript's clock. `before` and `after` are in the transcript's order."""

    game: str
    task: str
    line: int
    place: int
    players: int
    speaker: int
    start: float
    end: float | None
    text: str
    label: int | None
    before: tuple[Turn, ...] = ()
    after: tuple[Turn, ...] = ()

    @property
    def known_until(self) -> float:
        """The last moment that is surely not after the line: its start, where it has no end."""
        return self.start if self.end is None else self.end
