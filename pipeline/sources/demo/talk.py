"""What the players say, and whom each line means."""

from dataclasses import dataclass

import numpy as np

from pipeline.talk.transcripts.types import Line, Referent

_NAMES = {
    "she": ("Ada", "Bea", "Cleo", "Dara", "Elif", "Fay", "Gita", "Hana", "Ines", "Mei", "Zoe"),
    "he": ("Amir", "Ben", "Carl", "Dev", "Emil", "Finn", "Hugo", "Ivan", "Kofi", "Luis", "Ren"),
}
_FORMS = {
    "she": {"they": "she", "them": "her", "their": "her"},
    "he": {"they": "he", "them": "him", "their": "his"},
}
_ROLES = ("seer", "robber", "wolf", "villager", "drunk", "hunter")

# How often each kind of line occurs, and its wordings.
_TO_ONE = (
    0.30,
    ("Are you the {role}?", "What did you see?", "I don't trust you.", "What is your card?"),
)
_ABOUT_ONE = (
    0.29,
    ("I think {they} is the {role}.", "I believe {them}.", "I took {their} card.", "Ask {them}."),
)
_NAMING = (
    0.24,
    ("{name} is the {role}.", "I vote for {name}.", "I swapped with {name}.", "{name} is lying."),
)
_TO_ONE_BY_NAME = (0.05, ("{name}, are you the {role}?", "Was it you, {name}?"))
_ABOUT_ONE_BY_NAME = (0.05, ("{name} says {they} is the {role}.", "{name} hid {their} card."))
_TO_EVERYONE = (0.02, ("Are you all ready?", "Which of you is the {role}?"))
_TO_UNKNOWN = (0.01, ("You never know.",))
_TO_NOBODY = (0.04, ("I am the {role}.", "That makes no sense."))
_MEANING_ONE = (_TO_ONE, _ABOUT_ONE, _NAMING, _TO_ONE_BY_NAME, _ABOUT_ONE_BY_NAME)
_KINDS = (*_MEANING_ONE, _TO_EVERYONE, _TO_UNKNOWN, _TO_NOBODY)

# How often whoever was meant speaks next. With the lines that give a name, this is all that the
# words tell, and it puts a language-only model near 50%.
_ANSWERS = 0.45
_FIRST_LINE = 2.0
_SECONDS_APART = (2.8, 3.6)


@dataclass(frozen=True)
class Turn:
    """A line and its truth. Players are places in the roster."""

    line: Line
    speaker: int | None
    meant: int | None


@dataclass(frozen=True)
class Absence:
    """`player` walks out at `start` seconds, and is back in place at `end`."""

    player: int
    start: float
    end: float


def choose_names(players: int, rng: np.random.Generator) -> tuple[str, ...]:
    names = [name for group in _NAMES.values() for name in group]
    return tuple(names[index] for index in rng.choice(len(names), players, replace=False))


def line_times(lines: int, rng: np.random.Generator) -> list[float]:
    gaps = rng.uniform(*_SECONDS_APART, lines - 1)
    return np.round(_FIRST_LINE + np.concatenate([[0], gaps.cumsum()]), 1).tolist()


def simulate_talk(
    names: tuple[str, ...], times: list[float], absence: Absence, rng: np.random.Generator
) -> list[Turn]:
    """A turn at each time. Whoever is away neither speaks nor is meant; a timer speaks last."""
    turns: list[Turn] = []
    for number, start in enumerate(times[:-1], 1):
        away = absence.player if absence.start - 2 < start < absence.end + 1 else None
        present = [player for player in range(len(names)) if player != away]
        speaker = _next_speaker(turns[-1] if turns else None, present, rng)
        other = int(rng.choice([player for player in present if player != speaker]))
        kind = _KINDS[rng.choice(len(_KINDS), p=[share for share, _ in _KINDS])]
        text, referents = _fill(str(rng.choice(kind[1])), names[other], str(rng.choice(_ROLES)))
        addressee = {
            _TO_ONE: names[other],
            _TO_ONE_BY_NAME: names[other],
            _TO_EVERYONE: "Everyone",
            _TO_UNKNOWN: "Unknown",
        }.get(kind)
        line = Line(number, start, None, names[speaker], text, addressee, referents)
        turns.append(Turn(line, speaker, other if kind in _MEANING_ONE else None))
    return [*turns, Turn(Line(len(times), times[-1], None, "Timer", "Time is up."), None, None)]


def _next_speaker(last: Turn | None, present: list[int], rng: np.random.Generator) -> int:
    if last is None:
        return int(rng.choice(present))
    if last.meant is not None and last.meant in present and rng.random() < _ANSWERS:
        return last.meant
    return int(rng.choice([p for p in present if p not in (last.speaker, last.meant)]))


def _fill(wording: str, name: str, role: str) -> tuple[str, tuple[Referent, ...]]:
    forms = _FORMS["she" if name in _NAMES["she"] else "he"]
    words = {"name": name, "role": role, **forms}
    referents = []
    for slot, pronoun in forms.items():
        before, found, _ = wording.partition(f"{{{slot}}}")
        if found:
            start = len(before.format(**words))
            referents.append(Referent(start, start + len(pronoun), name))
    return wording.format(**words), tuple(referents)
