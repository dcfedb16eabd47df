"""The labels that name no one player: how they are spelled, and what a spelling means."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from pipeline.corpus.roster import name_key
from pipeline.corpus.types import Alias, Game
from pipeline.talk.transcripts.names import NO_PLAYER, Names
from pipeline.talk.transcripts.types import ABSENT, EVERYONE, NOBODY, UNKNOWN

_SPELLINGS = {EVERYONE: "Everyone", UNKNOWN: "Unknown", NOBODY: "Nobody", ABSENT: "Absent"}
_MEANINGS = (
    dict.fromkeys(("everyone", "everybody", "all", "group"), EVERYONE)
    | dict.fromkeys(("unknown", "unclear", "?"), UNKNOWN)
    | dict.fromkeys(("nobody", "no one", "no-one"), NOBODY)
    | {"absent": ABSENT}
)


def special_label(name: str) -> int | None:
    """EVERYONE, UNKNOWN, NOBODY or ABSENT. Ask the roster first: a player's name outranks these."""
    return _MEANINGS.get(name_key(name).removesuffix(NO_PLAYER))


def label_name(label: int, players: Sequence[str], aliases: Iterable[Alias] = ()) -> str:
    """A label or an answer as it is written, so that it reads back as itself.

    Where a player goes by Nobody or Absent, the other meaning is `Nobody (no player)`.
    """
    if label >= 0:
        return players[label]
    word = _SPELLINGS[label]
    is_taken = _names(tuple(players)).candidates(word) or any(
        name_key(alias.alias) == word.lower() for alias in aliases
    )
    return f"{word}{NO_PLAYER}" if is_taken else word


@lru_cache(maxsize=256)
def _names(players: tuple[str, ...]) -> Names:
    return Names(Game("", players), ())
