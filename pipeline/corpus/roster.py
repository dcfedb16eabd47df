"""A game's players, and the comparing of names."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from pipeline.base.errors import refuse
from pipeline.base.text.faults import BadValue, quoted
from pipeline.base.text.limits import MAX_NAME_CHARACTERS, MAX_PLAYERS
from pipeline.base.text.text import tidy

# Letter for letter, so that a place in the plain text is the same place in the real one.
_PLAIN_LETTERS = str.maketrans("’ʼ‐‑ŁłØøĐđıёЁ", "''--LlOoDdiеЕ") | {
    code: ord(unicodedata.normalize("NFD", chr(code))[0])
    for code in (*range(0xC0, 0x250), *range(0x386, 0x3CF), *range(0x1E00, 0x1F00))
}


def unaccented(text: str) -> str:
    return text.translate(_PLAIN_LETTERS)


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Equal for names that differ only in case and spacing."""
    return tidy(name).casefold()


def find_player(name: str, players: Sequence[str]) -> int | None:
    """Whose whole name this is, in any case, and without accents if that leaves no doubt."""
    keys = [name_key(player) for player in players]
    if name_key(name) in keys:
        return keys.index(name_key(name))
    plain = unaccented(name_key(name))
    alike = [player for player, key in enumerate(keys) if unaccented(key) == plain]
    return alike[0] if len(alike) == 1 else None


def parse_roster(text: str, source: Path | str) -> tuple[str, ...]:
    """The players of `Ann|Bob`, from an option such as `--players`."""
    try:
        return split_roster(text)
    except BadValue as error:
        raise refuse(source, error.cause, error.fix) from None


def split_roster(text: str) -> tuple[str, ...]:
    join = "Join the names with |, left to right: Ann|Bob|Cy."
    players = tuple(map(tidy, tidy(text).removesuffix("|").split("|")))
    if len(players) > MAX_PLAYERS:
        cause = f"the roster has {len(players):,} players; the limit is {MAX_PLAYERS}"
        raise BadValue(cause, "List only the people who take part.")
    if not all(players):
        raise BadValue("the roster has an empty name" if any(players) else "no players", join)
    if len(players) == 1 and any(mark in text for mark in ",;/"):
        raise BadValue(f"the roster {quoted(text)} reads as one name", join)
    keys = [name_key(player) for player in players]
    for player, key in zip(players, keys, strict=True):
        check_name_length(player)
        if key in ("everyone", "unknown"):
            raise BadValue(f"{player} is a label, not a player's name", "Take it off the roster.")
        if keys.count(key) > 1:
            fix = "Tell them apart, here and in the transcript: Chris Lee|Chris Wu."
            raise BadValue(f"{quoted(player)} is on the roster twice", fix)
    return players


def check_name_length(name: str) -> None:
    if len(name) > MAX_NAME_CHARACTERS:
        cause = f"the name {quoted(name)} is over the limit of {MAX_NAME_CHARACTERS} characters"
        raise BadValue(cause, "Shorten it.")
