"""Names for the voices of a made transcript: from files, from the order of players, or aliases."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import regex

from pipeline.base.errors import Fault, notice
from pipeline.base.text.faults import quoted
from pipeline.base.text.numbers import format_clock
from pipeline.base.text.text import tidy
from pipeline.corpus.types import Alias, Game
from pipeline.talk.transcripts.names import Names
from pipeline.talk.transcripts.types import Line

# Zoom writes audioAnnLee21234567890.m4a: the name without spaces, a count and the meeting's ID.
_ZOOM_FILE = re.compile(r"audio(?:_only_\d+_(.+)|(\D.*?)\d{9,})")
_NUMBERED = re.compile(r"(tr|track|ch|channel|mic|microphone|headset|input|audio)? ?\d*", re.I)
_MICROPHONE = re.compile(r"Microphone (\d+)")


def microphone_names(channels: Sequence[tuple[Path, int]], used: Sequence[int]) -> list[str]:
    """A name for each channel, which is given as its file and track.

    A file or a track is one microphone, unless two of its channels are `used` by different people.
    """
    files = list(dict.fromkeys(file for file, _ in channels))
    tracks = list(dict.fromkeys(channels))
    if len(files) > 1 and len({channels[one][0] for one in used}) == len(used):
        names = dict(zip(files, _names_in(files), strict=True))
        return [names[file] for file, _ in channels]
    if len(tracks) > 1 and len({channels[one] for one in used}) == len(used):
        return [f"Microphone {tracks.index(track) + 1}" for track in channels]
    return [f"Microphone {number}" for number in range(1, len(channels) + 1)]


def _names_in(files: Sequence[Path]) -> list[str]:
    """The words in which the files' names differ, unless those only count the microphones."""
    names = []
    words = [re.split(r"([\s_.-]+)", file.stem) for file in files]
    shared = set.intersection(*map(set, words))
    for number, (file, own) in enumerate(zip(files, words, strict=True), 1):
        name = "".join(word for word in own if word not in shared or not word.isalnum())
        name = tidy(name.replace("_", " ").strip(" .-"))
        if zoom := _ZOOM_FILE.fullmatch(file.stem):
            name = zoom[1] or regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", zoom[2])
        names.append(f"Microphone {number}" if _NUMBERED.fullmatch(name) else name)
    return names


def named_in_order(
    transcript: Path, lines: Sequence[Line], game: Game, aliases: Sequence[Alias] = ()
) -> list[Line]:
    """Give the microphones to the players in order, unless a file or an alias names any of them."""
    microphones = json.loads(transcript.read_bytes())["speech"].get("microphones", [])
    microphones = list(dict.fromkeys(microphones))
    if not microphones or any(_players(lines, game, aliases).values()):
        return list(lines)
    places = [int(match[1]) - 1 for match in map(_MICROPHONE.fullmatch, microphones) if match]
    if len(microphones) == len(game.players):
        places = list(range(len(microphones)))
    elif len(places) < len(microphones) or max(places) >= len(game.players):
        return list(lines)
    names = {one: game.players[place] for one, place in zip(microphones, places, strict=True)}
    notice("By the order of --players, " + ", ".join(map(" is ".join, names.items())) + ".")
    return [replace(line, speaker=names[line.speaker]) for line in lines]


def with_roster_names(lines: Sequence[Line], game: Game, aliases: Sequence[Alias]) -> list[Line]:
    players = _players(lines, game, aliases)
    return [replace(line, speaker=players[line.speaker] or line.speaker) for line in lines]


def unnamed_voices(
    source: Path | str, lines: Sequence[Line], game: Game, aliases: Sequence[Alias]
) -> Fault | None:
    """The fault that some voices match no player. It quotes each, to show who it is."""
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
