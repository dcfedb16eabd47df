"""A made transcript knows voices, such as Speaker 1. Aliases give them names."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.base.errors import Fault
from pipeline.base.text.faults import quoted
from pipeline.base.text.numbers import format_clock
from pipeline.corpus.types import Alias, Game
from pipeline.talk.transcripts.names import Names
from pipeline.talk.transcripts.types import Line


def with_roster_names(lines: Sequence[Line], game: Game, aliases: Sequence[Alias]) -> list[Line]:
    players = _players(lines, game, aliases)
    return [replace(line, speaker=players[line.speaker] or line.speaker) for line in lines]


def unnamed_voices(
    source: Path | str, lines: Sequence[Line], game: Game, aliases: Sequence[Alias]
) -> Fault | None:
    """With a line of each voice that is no player's, by which to know it."""
    unnamed = [voice for voice, player in _players(lines, game, aliases).items() if not player]
    if not unnamed:
        return None
    longest = {line.speaker: line for line in sorted(lines, key=lambda line: len(line.text))}
    heard = "; ".join(
        f"{voice} says {quoted(longest[voice].text)} at {format_clock(longest[voice].start)[:-4]}"
        for voice in unnamed
    )
    fix = (
        f"Say which of {', '.join(game.players)} each is, in aliases.csv or with --aliases: "
        f"under the heading `alias,player`, a row such as `{unnamed[0]},NAME`."
    )
    return Fault(source, f"{len(unnamed)} voice(s) are no player's: {heard}", fix)


def _players(lines: Sequence[Line], game: Game, aliases: Sequence[Alias]) -> dict[str, str | None]:
    names = Names(game, aliases)
    numbers = {voice: names.player(voice) for voice in dict.fromkeys(one.speaker for one in lines)}
    return {voice: None if one is None else game.players[one] for voice, one in numbers.items()}
