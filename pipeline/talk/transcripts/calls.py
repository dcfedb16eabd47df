"""Names that call someone and are not on the roster: nicknames, and people who never speak."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from nicknames import NickNamer

from pipeline.base.errors import Fault
from pipeline.base.text.faults import quoted
from pipeline.corpus.roster import unaccented
from pipeline.corpus.types import Alias, Game
from pipeline.talk.transcripts.names import NOT_NAMES, Names, first_name, is_in_one_case, surname
from pipeline.talk.transcripts.near_misses import likely_player
from pipeline.talk.transcripts.types import Line
from pipeline.talk.transcripts.wordlike import COMMON_WORDS, is_call

_WORD = re.compile(r"(?<![\w'’-])[^\W\d_]{2,30}(?![\w'’-])")
_CANDIDATE = re.compile(rf"{_WORD.pattern}(?=[,.!?…]|$| (?:wh|how |\w+ you\b))")
_MOST_LISTED = 5
_REACH = 300  # characters on each side of a name
# What follows a name that is asked something: "Ann, what do you think?", "Ann, go on".
_REQUEST = re.compile(
    r",? (?:(?:wh\w+|how)(?: \w+)? )?(?:do|did|are|were|[cw]ould|can|will|have|about|is) your?\b"
    r"|, (?:any|what|how)\b[^.!?]{0,40}\?|, (?:go|get|take|tell|give|please \w+)\b"
)
_TO_YOU = re.compile(r",(?: [\w'’]+){0,4} (?:you(?! know)|your)\b")
_ASKED_BEFORE = re.compile(r"\byour?\b(?! know)[^.!?,]*, $")
_GREETS = re.compile(r"\b(?:thanks|thank you|hi|hey|hello|bye),? $", re.IGNORECASE)
# Words that a comma sets off as it does a name.
_NO_NAMES = """
    actually again ah aha alright also although anyhow anyway anyways aw awesome besides boy
    brilliant buddy bye chances cheers christ cool correct damn dang dear dude eh either else er
    everybody everyone excellent fellas fine first folks friday gee geez gentlemen god goddamn
    goodbye goodness gosh great guys hang heck hello hey hi hm hmm however huh indeed instead jeez
    jesus ladies last later listen listeners little lord ma'am madam man mate maybe meanwhile mhm mm
    mmm monday nah nevertheless next nice no nope nor oh ok okay ooh oops otherwise overall pardon
    people perfect perhaps please plus question remember saturday second shh sir so sometimes sorry
    still sunday sure thanks therefore third though thursday today tomorrow tonight true tuesday ugh
    uh um unless wait wednesday whatever whereas whoa wow yay yep yesterday yet yo yup
"""
_NEVER_CALLED = {*_NO_NAMES.split(), *COMMON_WORDS, *NOT_NAMES}


@dataclass(frozen=True)
class Call:
    """The name at `lines[line].text[start:]` calls someone, and is no one player's."""

    line: int
    start: int
    name: str
    speaker: int | None
    answerer: int | None  # the next other player to speak
    is_asked: bool  # and not only greeted or thanked, as people who are absent are too
    is_shared: bool  # several players go by it


def unsettled_calls(lines: Sequence[Line], game: Game, aliases: Sequence[Alias]) -> list[Call]:
    """Those that no nickname explains, in the order of the talk."""
    calls = _calls(lines, game, aliases)
    settled = {alias.alias for alias in _nicknames(calls, game)}
    return [call for call in calls if call.name not in settled]


def _calls(lines: Sequence[Line], game: Game, aliases: Sequence[Alias]) -> tuple[Call, ...]:
    """One command asks several times about one talk, so the scan is cached by what it reads."""
    return _scan(tuple(lines), Game(game.name, game.players), tuple(aliases))


@lru_cache(maxsize=4)
def _scan(lines: tuple[Line, ...], game: Game, aliases: tuple[Alias, ...]) -> tuple[Call, ...]:
    speakers = {line.speaker for line in lines}
    names = Names(game, aliases, speakers, is_in_one_case(lines))
    players = [names.player(line.speaker) for line in lines]
    # Someone who speaks, and was left off the roster, is known to be someone else.
    outside = " ".join(speaker for speaker in speakers if names.player(speaker) is None)
    others = _NEVER_CALLED | set(_WORD.findall(outside.lower()))
    words = set(_WORD.findall(" ".join(line.text for line in lines)))
    surnames = {surname(name) for name in game.players}
    calls, answerer = [], None
    for index, line in reversed(list(enumerate(lines))):
        if index + 1 < len(lines) and players[index + 1] not in (None, players[index]):
            answerer = players[index + 1]
        found = [
            word
            for word in _CANDIDATE.finditer(line.text)
            if word[0].lower() not in others and _is_called(word, words, surnames)
            if names.player(word[0]) is None
        ]
        mentions = names.mentions(line.text) if found else ()
        meant = {place: each.player for each in mentions for place in range(each.start, each.end)}
        calls += [
            Call(index, at, word[0].title(), players[index], answerer, _is_asked(word), at in meant)
            for word in reversed(found)
            if meant.get(at := word.start()) is None
        ]
    return tuple(reversed(calls))


def with_nicknames(lines: Sequence[Line], game: Game, aliases: Sequence[Alias]) -> list[Alias]:
    """`aliases`, and each nickname or surname that calls someone in this talk and fits one player.

    A name that is only spoken of is no evidence: "Bob" may be anyone who is not there.
    """
    return [*aliases, *_nicknames(_calls(lines, game, aliases), game)]


def _nicknames(every_call: Sequence[Call], game: Game) -> Iterator[Alias]:
    by_name = defaultdict(list)
    for call in every_call:
        by_name[call.name].append(call)
    for name, calls in by_name.items():
        match _players_known_as(name, game):
            case [player] if not any(call.speaker == player or call.is_shared for call in calls):
                whole = game.players[player]
                # The table of nicknames has rare pairs too, such as Bill for Robert.
                answers = Counter(call.answerer for call in calls)[player]
                if _resembles(name, whole) or 2 * answers > len(calls):
                    yield Alias(name, whole, game.name)


def silent_people(lines: Sequence[Line], game: Game, aliases: Sequence[Alias]) -> list[str]:
    """Those who are asked something by name, and can be none of the players."""
    if not all(map(first_name, game.players)):
        return []  # "Speaker 2" may be anyone.
    asked = (
        call.name
        for call in unsettled_calls(lines, game, aliases)
        if call.is_asked and not call.is_shared and _is_given_name(call.name)
    )
    return [name for name in dict.fromkeys(asked) if not _resembled_player(name, game)]


def unsettled_fault(calls: Sequence[Call], lines: Sequence[Line], game: Game, path: Path) -> Fault:
    """Says which alias would settle each name: the player it resembles, or the one who answers."""
    names = list(dict.fromkeys(call.name for call in calls))
    rows = []
    for name in names[:_MOST_LISTED]:
        answerers = Counter(c.answerer for c in calls if c.name == name and c.answerer is not None)
        answerer = game.players[answerers.most_common(1)[0][0]] if answerers else "PLAYER"
        player = _resembled_player(name, game) or answerer
        rows.append(f'`{name},"{player}"`' if "," in player else f"`{name},{player}`")
    listed = ", ".join(map(quoted, names[:_MOST_LISTED]))
    cause = (
        f"{len({call.line for call in calls})} line(s) call a name that is no one player's "
        f"({listed}), so their addressees have a low confidence"
    )
    fix = (
        "If it is a player's, add it to aliases.csv or --aliases: under the heading "
        f"`alias,player`, perhaps {' and '.join(rows)}. "
        "If it is someone who does not speak, put them on the roster (--players)."
    )
    return Fault(path, cause, fix, lines[calls[0].line].number)


def _resembled_player(name: str, game: Game) -> str | None:
    known = _players_known_as(name, game)
    known += [
        p for p, whole in enumerate(game.players) if name.startswith(first_name(whole) or " ")
    ]
    return game.players[known[0]] if known else likely_player(name, game, Names(game, ()))


def _players_known_as(name: str, game: Game) -> list[int]:
    """Those whose surname this is, or a short or long form of their first name."""
    said = _key(name)
    forms = _table().canonicals_of(said) | _table().nicknames_of(said)

    def fits(player: str) -> bool:
        first = _key(first_name(player) or "")
        # Raj is short for Rajesh, but Dan is not for Dana.
        is_its_start = (len(said) > 2 or bool(forms)) and first[:-2].startswith(said)
        return first in forms or is_its_start or said == _key(surname(player) or "")

    return [player for player, whole in enumerate(game.players) if fits(whole)]


@lru_cache(maxsize=4096)
def _is_given_name(word: str) -> bool:
    return bool(_table().canonicals_of(_key(word)) or _table().nicknames_of(_key(word)))


def _is_called(word: re.Match[str], words: set[str], surnames: set[str | None]) -> bool:
    """The less a word looks like a name, the more the sentence must be said to someone."""
    name, (before, after) = word[0], _around(word)
    is_known = name in surnames or _is_given_name(name)
    if name.istitle() and name.lower() not in words:
        is_name = is_known or (_is_addressed(word) and not name.endswith(("ly", "ing")))
    else:
        is_name = is_known and (_is_addressed(word) if name.istitle() else _is_asked(word))
    return is_name and is_call(before, after)


def _is_asked(word: re.Match[str]) -> bool:
    before, after = _around(word)
    return bool(_REQUEST.match(after) or (after.startswith("?") and _ASKED_BEFORE.search(before)))


def _is_addressed(word: re.Match[str]) -> bool:
    before, after = _around(word)
    return _is_asked(word) or bool(_GREETS.search(before) or _TO_YOU.match(after))


def _around(word: re.Match[str]) -> tuple[str, str]:
    start, end = word.span()
    return word.string[max(0, start - _REACH) : start], word.string[end : end + _REACH]


def _resembles(name: str, player: str) -> bool:
    """Jim keeps the initial of James, and Bob two letters of Robert."""
    said, first = _key(name), _key(first_name(player) or "")
    if said == _key(surname(player) or ""):
        return True
    if len(said) > len(first):
        return said[:2] == first[:2]
    return said[0] == first[0] or any(one + other in first for one, other in pairwise(said))


def _key(name: str) -> str:
    return unaccented(name).lower()


_table = cache(NickNamer)
