"""Who a name means in one game: as a speaker, as a label, and in the words spoken."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from pipeline.base.text.text import tidy
from pipeline.corpus.roster import find_player, name_key, unaccented
from pipeline.corpus.types import Alias, Game
from pipeline.talk.transcripts.labels import pronoun_spans
from pipeline.talk.transcripts.types import Line
from pipeline.talk.transcripts.wordlike import (
    WORDLIKE,
    is_call,
    is_ordinary_word,
    is_shown_as_name,
    is_uncased_name,
)

_TITLES = ("Mr", "Mrs", "Ms", "Miss", "Dr", "Doctor", "Prof", "Professor")
# First words that are nobody's first name: Speaker 1, The Host.
_ROLES = {
    *("speaker", "player", "participant", "person", "student", "teacher", "child", "guest"),
    *("user", "subject", "interviewer", "interviewee", "team", "group", "room", "spk", "the"),
    *("meeting", "conference", "unknown", "unidentified", "channel", "zoom"),
}
NOT_NAMES = {*_ROLES, *map(str.casefold, _TITLES), "mister"}
# Meeting programs name a person after their device, room or account: "Ann's work phone (2)",
# "iPad de Ann", "Room 4 (Ann)", "Ann Lee | Acme", "ann.lee@acme.com".
_DEVICE = (
    r"(?i:i?phone|ipad|tablet|laptop|computer|desktop|pc|i?mac(?:book)?|android|galaxy|pixel"
    r"|samsung|chromebook|surface|mobile|zoom|(?:board)?room|office)\b"
)
_PERSON = r"\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?"
_NOT_A_PERSON = r"(?!(?i:guest|host|external|unverified|main|pro|air|mini|max|plus)\b)"
_OWNED_DEVICE = regex.compile(
    rf"(?P<owner>.+?)(?:['’]s? (?:\w+ ){{0,2}}| ?[的の] ?){_DEVICE}.*"
    rf"|{_DEVICE}.*? (?:de|di|von|van|of) (?P<owner>.+)"
    rf"|(?:\w+ )?{_DEVICE}[\w ]* (?:\(|- ){_NOT_A_PERSON}(?P<owner>{_PERSON})\)?"
    rf"|iP(?:hone|ad) {_NOT_A_PERSON}(?P<owner>{_PERSON})"
    rf"|(?P<owner>{_PERSON}) [-–|@] .+"
)
_ACCOUNT = regex.compile(r"(\p{L}{2,})(?:[._](\p{L}{2,})(?:@\S+)?|@\S+)")
_AND = regex.compile(r" ?[&+/] ?|,? and |, ")
# These scripts put no space between words, and Korean none before a particle.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_JOINS_LEFT = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]", regex.V1)
_JOINS_RIGHT = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}\p{{Hangul}}]]", regex.V1)
_UNSPACED_LETTER = regex.compile(f"[{_UNSPACED}]")
# Ends a label that is to mean no player, where one goes by the same word: `Nobody (no player)`.
NO_PLAYER = " (no player)"
# What programs and transcribers write for a voice that is not one known person's.
_NO_ONE_PERSON = regex.compile(
    r"(?:(?:unknown|unidentified|unnamed|unrecogni[sz]ed|unassigned|anonymous|multiple|several)"
    r"(?: (?:speaker|participant|user|person|voice|caller|male|female|man|woman))?s?"
    r"|(?:speaker|participant)(?: unknown| unidentified)?|unk|no speaker"
    r"|everyone|everybody|(?:all|both)(?: together| speakers)?|group|others|cross ?talk|)"
)
_ONE_CASE_SHARE = 0.95  # of the lines
_REACH = 200  # characters on each side that decide whether a word is a name


@dataclass(frozen=True)
class Mention:
    """`player` is None where several players go by the name at `text[start:end]`."""

    start: int
    end: int
    player: int | None


class Names:
    """Every way to write each player's name, and whom it means.

    A roster name outranks an alias, and an alias outranks a part of a name. With `any_case`, for a
    transcript that `is_in_one_case`, a name is found in the words however it is capitalised.
    Otherwise it must call someone, or be in a line of one case whose words show it to be a name.
    """

    def __init__(
        self,
        game: Game,
        aliases: Iterable[Alias],
        speakers: Iterable[str] = (),
        any_case: bool = False,
    ) -> None:
        self._any_case = any_case
        self._meanings: dict[str, set[int]] = {}
        self._by_key: dict[str, set[int]] = {}
        self._add((tidy(name), player) for player, name in enumerate(game.players))
        aliases = list(aliases)
        for scope in (game.name, None):
            named = [(a, find_player(a.player, game.players)) for a in aliases if a.game == scope]
            self._add((alias.alias, player) for alias, player in named if player is not None)
        self._add(_short_forms(game.players))
        self._add(self._full_names(set(speakers)))
        for form, players in list(self._meanings.items()):
            if len(form) > 1 and form in game.players and (form.isupper() or form.islower()):
                self._meanings.setdefault(form.title(), players)
        self._plain: dict[str, set[int]] = defaultdict(set)
        for form, players in self._meanings.items():
            self._plain[self._searchable(form)] |= players
        self._recased: set[str] = set()
        for form, players in list(self._plain.items()):
            for other in () if any_case else {form.lower(), form.upper()}:
                if other in self._recased or other not in self._plain:
                    self._recased.add(other)
                    self._plain[other] |= players
        self._pattern = _any_of(tuple(sorted(self._plain, key=lambda form: (-len(form), form))))

    @property
    def forms(self) -> dict[str, int]:
        """The spellings that mean one player."""
        return {form: min(players) for form, players in self._meanings.items() if len(players) == 1}

    def candidates(self, name: str) -> set[int]:
        """The players whom a speaker's name or a label may mean, in any case."""
        return next((self._by_key[key] for key in _keys(name) if key in self._by_key), set())

    def player(self, name: str) -> int | None:
        players = self.candidates(name)
        return min(players) if len(players) == 1 else None

    def mentions(self, text: str) -> Iterator[Mention]:
        """Names as whole words. A pronoun is never part of one."""
        plain = self._searchable(text)
        if not self._pattern.search(plain):
            return
        # Blanking the pronouns lets "Wei" be found in "He Wei".
        letters = list(plain)
        for start, end in pronoun_spans(text):
            letters[start:end] = "\0" * (end - start)
        searched, reached = "".join(letters), 0
        for match in self._pattern.finditer(searched, overlapped=True):
            if match.start() >= reached and (found := self._mention(text, plain, *match.span())):
                reached = found.end
                yield found

    def _mention(self, text: str, plain: str, start: int, longest: int) -> Mention | None:
        """The longest name at `start` that is a whole word: "Ann" in "Ann Leeds", not "Ann Lee"."""
        before = plain[max(0, start - _REACH) : start]
        for end in range(longest, start, -1):
            word, after = plain[start:end], plain[end : end + _REACH]
            if word not in self._plain or not _stands_alone(word, before, after):
                continue
            exact = self._meanings.get(text[start:end])
            if word in self._recased:
                is_shown = is_shown_as_name(word.lower(), before.lower(), after.lower())
                if not is_shown or not (
                    _has_one_case(f"{before}{word}{after}") or is_call(before, after)
                ):
                    continue
            elif self._any_case and word.islower():
                if not is_uncased_name(word, before, after):
                    continue
            elif (word.islower() and word.title() in WORDLIKE) or (
                text[start:end] == word and is_ordinary_word(word, before, after)
            ):
                continue
            players = exact or self._plain[word]
            return Mention(start, end, min(players) if len(players) == 1 else None)
        return None

    def _searchable(self, text: str) -> str:
        """Letter for letter, so that a place in it is the same place in `text`."""
        plain = unaccented(text)
        return "".join(letter.lower()[0] for letter in plain) if self._any_case else plain

    def _add(self, forms: Iterable[tuple[str, int]]) -> None:
        """Add one rank of spellings. Those of an earlier rank keep their meaning."""
        meanings, exact, plain = defaultdict(set), defaultdict(set), defaultdict(set)
        for form, player in forms:
            if form:
                meanings[form].add(player)
                exact[name_key(form)].add(player)
                plain[unaccented(name_key(form))].add(player)
        self._meanings = meanings | self._meanings
        self._by_key = plain | exact | self._by_key

    def _full_names(self, speakers: set[str]) -> list[tuple[str, int]]:
        """The speaker Ann Lee is the roster's Ann, if no other speaker could be."""
        taken = {self.player(speaker) for speaker in speakers}
        claims: dict[int, set[str]] = defaultdict(set)
        for speaker in speakers:
            words = _spoken(speaker).split()
            if len(words) > 1 and not self.candidates(speaker) and not _sharers(speaker):
                player = self.player(words[0])
                if player is not None and player not in taken and not self._has_surname(player):
                    claims[player].add(_spoken(speaker))
        return [
            (name, player)
            for player, names in claims.items()
            if len({name_key(name) for name in names}) == 1
            for name in names
        ]

    def _has_surname(self, player: int) -> bool:
        return any(" " in form and player in players for form, players in self._meanings.items())


@lru_cache(maxsize=4096)
def _keys(name: str) -> tuple[str, ...]:
    """The ways in which a speaker's name or a label may be on the roster, the likeliest first."""
    if name_key(name).endswith(NO_PLAYER):
        return ()
    forms = name, name.replace("(", "[").replace(")", "]"), name.rstrip(".:"), _spoken(name)
    return tuple(each for key in map(name_key, forms) for each in (key, unaccented(key)))


def is_in_one_case(lines: Sequence[Line]) -> bool:
    """Whether nearly every line is in small letters, as recognisers write, or in capitals."""
    cased = [text for line in lines if (text := _cased_part(line.text)).lower() != text.upper()]
    in_one = max(sum(map(str.islower, cased)), sum(map(str.isupper, cased)))
    return len(cased) > 1 and in_one >= _ONE_CASE_SHARE * len(cased)


def _has_one_case(text: str) -> bool:
    return _cased_part(text).islower() or _cased_part(text).isupper()


def _cased_part(text: str) -> str:
    """Without "I" and notes in brackets, which have capitals even where nothing else has."""
    return regex.sub(r"\bI\b|\[[^\[\]]*\]", "", text)


def roster_of(lines: Iterable[Line]) -> tuple[str, ...]:
    """The speakers in the order in which they first speak, each once however they are typed.

    "Unknown Speaker" and its kin are left out; with a number, such a name is one person's.
    Several people at once are left out too: "All", "SS", "Ann & Bob".
    """
    players: dict[str, str] = {}
    for line in lines:
        if not _NO_ONE_PERSON.fullmatch(" ".join(regex.findall(r"[^\W_]+", line.speaker.lower()))):
            players.setdefault(name_key(line.speaker), line.speaker)
    # Linguists write SS for several speakers. Among other initials, it is one person's.
    if not any(regex.fullmatch(r"\p{Lu}{2}", name) for key, name in players.items() if key != "ss"):
        players.pop("ss", None)
    alone = [name for name in players.values() if not _sharers(name)]
    known = {name_key(form) for name in alone for form in (name, first_name(name) or name)}

    def is_joint(name: str) -> bool:
        """Two who never speak apart share a device, and count as one. "Lee, Ann" is one, too."""
        are_known = [name_key(part) in known for part in _AND.split(name)]
        return len(are_known) > 1 and (any if _sharers(name) else all)(are_known)

    return tuple(name for name in players.values() if not is_joint(name))


def _sharers(name: str) -> list[str]:
    """The people in "Ann & Bob"; none in one person's name, such as "Ann (she/her)"."""
    parts = _AND.split(name := regex.sub(r" [(\[].*", "", name))
    return parts if len(parts) > 1 + name.count(", ") else []


def first_name(name: str) -> str | None:
    """None where a speaker goes by a role, a device or a code: "Speaker 1", "iPhone", "S2"."""
    words = [word for word in _spoken(name).split() if word.rstrip(".") not in _TITLES]
    is_name = words and regex.fullmatch(rf"(?!{_DEVICE})\p{{L}}[\p{{L}}'’-]+", words[0])
    return words[0] if is_name and words[0].casefold() not in _ROLES else None


def surname(name: str) -> str | None:
    words = _spoken(name).split()
    is_person = len(words) > 1 and words[0].casefold() not in _ROLES
    return words[-1] if is_person and len(words[-1].rstrip(".")) > 1 else None


def _spoken(name: str) -> str:
    """A name as people say it: "Lee, Ann (Guest)" is Ann Lee, and "Ann's iPhone" is Ann."""
    if owned := _OWNED_DEVICE.fullmatch(name):
        name = owned["owner"]
    elif account := _ACCOUNT.fullmatch(name):
        name = " ".join(filter(None, account.groups())).title()
    name = tidy(regex.sub(r" [(\[][^()\[\]]*[)\]]$", "", name))
    last, comma, first = name.partition(", ")
    is_degree = regex.fullmatch(r"(?:Jr|Sr|Ph\.?D|M\.?D|II|III)\.?", first)
    return name if not comma else last if is_degree else f"{first} {last}"


def _short_forms(players: Sequence[str]) -> Iterator[tuple[str, int]]:
    stems = [regex.sub(r"[ _]?\d+$", "", name) for name in players]
    for player, name in enumerate(players):
        spoken = _spoken(name)
        words = (spoken.title() if spoken.isupper() or spoken.islower() else spoken).split()
        yield spoken, player
        yield from ((each, player) for each in _sharers(name) if each.istitle())
        stem = stems[player]
        if stems.count(stem) > 1 and len(stem) > 2 and stem.casefold() not in _ROLES:
            yield stem, player  # Jordan, for Jordan1 and Jordan2
        if len(words) < 2 or words[0].casefold() in _ROLES:
            continue
        # He is a family name too, but in a text it always counts as a pronoun.
        if has_title := words[0].rstrip(".") in (*_TITLES, "He"):
            words = words[1:]
            yield " ".join(words), player
        if len(words[0].rstrip(".")) > 1:
            yield words[0], player
        if len(words) > 1 and words[-1][0] != "I":
            yield f"{words[0]} {words[-1][0]}", player
        if len(words) > 2:
            yield f"{words[0]} {words[-1]}", player
            yield " ".join(words[:-1]), player
        if has_title or surname(name):
            for title in _TITLES:
                yield f"{title} {words[-1]}", player
                yield f"{title}. {words[-1]}", player
        if all(_UNSPACED_LETTER.match(word) for word in words):
            yield "".join(words), player


def _stands_alone(word: str, before: str, after: str) -> bool:
    if _JOINS_LEFT.match(before[-1:]) and not _UNSPACED_LETTER.match(word[0]):
        return False
    if _JOINS_RIGHT.match(after[:1]) and not _UNSPACED_LETTER.match(word[-1]):
        return False
    # Don't is not Don's, and O'Neil is not Neil.
    return not (regex.match(r"'t\b", after) or before.endswith("O'"))


@lru_cache(maxsize=256)
def _any_of(forms: tuple[str, ...]) -> "regex.Pattern[str]":
    return regex.compile("|".join(map(regex.escape, forms)))
