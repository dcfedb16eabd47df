"""Transcripts under `rules: mmsi`, which must give the authors' text to the character.

The file is an ordinary text transcript with real names, read more literally: spacing is kept, only
the roster's own spelling is a mention, and a label may sit inside a word, as in `him[Cy]self`.
A backslash keeps what follows as it is, such as a name that the authors left in their text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any, refuse
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.numbers import CLOCK, parse_time
from pipeline.base.text.text import read_lines
from pipeline.corpus.types import Game
from pipeline.talk.transcripts.labels import pronoun_spans
from pipeline.talk.transcripts.names import NO_PLAYER
from pipeline.talk.transcripts.types import (
    ABSENT,
    EVERYONE,
    MASK,
    NOBODY,
    PLAYER_TAG,
    UNKNOWN,
    Line,
    Pronoun,
    Referent,
    Utterance,
    player_tag,
)

GROUP_LABELS = {"Everyone": EVERYONE, "Unknown": UNKNOWN}

_ROW = re.compile(rf"(?P<speaker>.+?)\s?\((?P<time>{CLOCK})\):(?:\s(?P<text>.*))?", re.DOTALL)
_ADDRESSEE = re.compile(r" \[To ([^\[\]]+)\]\s*$")
_REFERENT = re.compile(r"(she|he|his|him|her)\[(?!Player\d+\])([^\[\]]+)\]", re.I | re.ASCII)
_FREE_STANDING_TAG = re.compile(r"(?<![\w\]])\[Player\d+\](?![\w\[])")
_TIME_IN_TEXT = r" \(\d\d:\d\d\)"
_LOOKS_LIKE_A_LABEL = r"(?<=(?i:he|is|im|er))\[(?!Player\d+\])|(?<= )\[(?=To )"


@dataclass(frozen=True)
class AuthorsRow:
    """A line of a file, cut at its time."""

    number: int
    speaker: str
    time: str
    text: str


def read_rows(path: Path) -> list[AuthorsRow]:
    faults: list[Fault] = []
    rows = []
    for number, text in enumerate(read_lines(path), 1):
        with at_line(faults, path, number):
            if match := _ROW.fullmatch(text):
                parse_time(match["time"])
                rows.append(
                    AuthorsRow(number, match["speaker"], match["time"], match["text"] or "")
                )
            elif text.strip():
                cause = f"{quoted(text)} does not start with a speaker and a time"
                raise BadValue(cause, "Write each line as `speaker (00:12): words`.")
    raise_if_any(faults)
    if not rows:
        raise refuse(path, "it has no utterances", "Check that it is the right file.")
    return rows


def read_authors_game(path: Path, game: Game) -> tuple[list[Line], list[Utterance]]:
    """A game's lines, and the utterance made from each."""
    spelling = Spelling(game.players)
    faults: list[Fault] = []
    lines: list[Line] = []
    utterances = []
    for index, row in enumerate(read_rows(path)):
        with at_line(faults, path, row.number):
            lines.append(_line(row))
            utterances.append(_utterance(lines[-1], index, game, spelling))
    raise_if_any(faults)
    return lines, utterances


class Spelling:
    """Between the authors' `[Player0]` and a roster's names, with nothing lost either way."""

    def __init__(self, players: Sequence[str]) -> None:
        self._players = players
        # Mary stays a tag beside Mary Ann, since the next word could turn her into the other.
        self._names = {
            player_tag(player): name
            for player, name in enumerate(players)
            if not any(re.match(rf"{re.escape(name)}\W", other) for other in players)
        }
        names = "|".join(map(re.escape, sorted(players, key=len, reverse=True)))
        name = rf"(?<!\w)(?:{names})(?!\w)"
        self._in_file = re.compile(rf"\\(?P<kept>.)|(?P<name>{name})|{_TIME_IN_TEXT}")
        self._to_keep = re.compile(rf"\\|(?={name})|(?={_LOOKS_LIKE_A_LABEL})")

    def named(self, text: str, referents: Sequence[Pronoun] = ()) -> str:
        """The authors' text as the file has it. Each referent has a player."""
        edits = [(match.start(), 0, "\\") for match in self._to_keep.finditer(text)]
        edits += [
            (match.start(), len(match[0]), self._names.get(match[0], match[0]))
            for match in _FREE_STANDING_TAG.finditer(text)
        ]
        edits += [(each.end, 0, f"[{self._players[each.player or 0]}]") for each in referents]
        # At one place, a label goes before a backslash.
        for start, length, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[start + length :]
        return text

    def tagged(self, text: str) -> str:
        return self._in_file.sub(self._replacement, text).replace(MASK, "(MASK)")

    def place_when_tagged(self, text: str, place: int) -> int:
        earlier = (match for match in self._in_file.finditer(text) if match.end() <= place)
        return place + sum(len(self._replacement(match)) - len(match[0]) for match in earlier)

    def _replacement(self, match: re.Match[str]) -> str:
        name = match["name"]
        return player_tag(self._players.index(name)) if name else match["kept"] or ""


def _line(row: AuthorsRow) -> Line:
    line = Line(row.number, parse_time(row.time), None, row.speaker, row.text)
    if match := _ADDRESSEE.search(line.text):
        line = replace(line, text=line.text[: match.start()], addressee=match[1])
    referents, removed = [], 0
    for match in _REFERENT.finditer(line.text):
        referents.append(Referent(match.start() - removed, match.end(1) - removed, match[2]))
        removed += match.end() - match.end(1)
    return replace(line, text=_REFERENT.sub(r"\1", line.text), referents=tuple(referents))


def _utterance(line: Line, index: int, game: Game, spelling: Spelling) -> Utterance:
    speaker_name, text = spelling.tagged(line.speaker), spelling.tagged(line.text)
    check_tags(f"{speaker_name} {text}", game)
    pronouns = {start: Pronoun(start, end, None) for start, end in pronoun_spans(text)}
    for referent in line.referents:
        start = spelling.place_when_tagged(line.text, referent.start)
        end = start + referent.end - referent.start
        pronouns[start] = Pronoun(start, end, _label(referent.name, game, {"Absent": ABSENT}))
    speaker = PLAYER_TAG.match(speaker_name.lstrip())
    return Utterance(
        game=game.name,
        index=index,
        start=line.start,
        end=None,
        speaker=int(speaker[1]) if speaker else None,
        speaker_name=speaker_name,
        text=text,
        addressee=_label(line.addressee, game, {"Nobody": NOBODY}) if line.addressee else None,
        pronouns=tuple(pronouns[start] for start in sorted(pronouns)),
    )


def check_tags(text: str, game: Game) -> None:
    for match in PLAYER_TAG.finditer(text):
        check_player(int(match[1][:9]), game)


def check_player(player: int, game: Game) -> None:
    if player >= len(game.players):
        cause = f"Player{player} is not among the {len(game.players)} players of this game"
        raise BadValue(cause, "Correct the line or the roster; players count from 0.")


def _label(name: str, game: Game, others: dict[str, int]) -> int:
    if name in game.players:
        return game.players.index(name)
    if (label := (GROUP_LABELS | others).get(name.removesuffix(NO_PLAYER))) is not None:
        return label
    cause = f"the label {quoted(name)} names nobody on the roster ({', '.join(game.players)})"
    raise BadValue(cause, f"Write one of these, or: {', '.join(GROUP_LABELS | others)}.")
