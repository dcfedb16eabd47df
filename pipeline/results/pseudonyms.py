"""Pseudonyms for people and games, with a key that the researcher keeps."""

import os
import re
import subprocess
from bisect import bisect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import accumulate, count
from pathlib import Path

from pipeline.base.errors import Fault, notice, raise_if_any, refuse
from pipeline.base.files import real_path, write_text
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.sheets import csv_text, read_sheet
from pipeline.base.text.text import read_text
from pipeline.corpus.roster import name_key
from pipeline.corpus.types import Alias, Game
from pipeline.results.hidden_names import names_to_hide
from pipeline.talk.transcripts.calls import with_nicknames
from pipeline.talk.transcripts.label_names import special_label
from pipeline.talk.transcripts.names import Mention, Names
from pipeline.talk.transcripts.types import Answer, Line, Referent, Span

_VERSION = 1
_HEADER = ("game", "name", "game_pseudonym", "pseudonym", "whom_version")
WORDS_STAY = (
    "People's names are replaced in the text too. A model finds those of people who do not speak, "
    "and can miss one; places and employers stay. Read the text before you share it."
)


class Pseudonyms:
    """The key's pseudonyms, and new ones for whoever it lacks. `save` adds those to the key.

    Two people of one name in different games get different pseudonyms, unless the key says not.
    """

    def __init__(self, key: Path, output: Path | None = None) -> None:
        """`output` is the file or folder that will be shared, which must not hold the key."""
        if key.suffix.lower() != ".csv" or key.is_dir():
            raise refuse(key, "the key to the pseudonyms is a CSV file", "End its name in .csv.")
        self._key = real_path(key)
        if results := _results_folder_of(self._key, output):
            cause = f"the key holds the real names, and would be shared with {results}"
            raise refuse(key, cause, "Keep it somewhere else.")
        self._games: dict[str, str] = {}
        self._people: dict[tuple[str, str], str] = {}
        self._cells: dict[str, int] = {}  # a number for each that names someone else
        self._added: list[tuple[object, ...]] = []
        if self._key.exists():
            self._read_key()
        self._new_games = _unused("G", set(self._games.values()))
        self._new_people = _unused("P", set(self._people.values()))

    def of_game(self, game: Game) -> Game:
        players = tuple(self._of_person(game.name, name) for name in game.players)
        return Game(self._games[game.name], players)

    def of_answers(
        self, game: Game, aliases: Sequence[Alias], lines: Sequence[Line], answers: Sequence[Answer]
    ) -> tuple[str, list[Line], list[Answer]]:
        """The game's pseudonym, and its lines and answers with every name replaced."""
        speakers = dict.fromkeys(line.speaker for line in lines if line.speaker)
        aliases = with_nicknames(lines, game, aliases)
        names = Names(game, aliases, speakers)
        outsiders = {name_key(name): name for name in speakers if names.player(name) is None}
        cast = replace(game, players=(*game.players, *outsiders.values()))
        hidden, in_text = self.of_game(cast), Names(cast, aliases, speakers)

        def of_label(name: str) -> str:
            player = names.player(name)
            if player is None and special_label(name) is not None:
                return name
            return self._of_person(game.name, name) if player is None else hidden.players[player]

        spellings = [(name, player) for player, name in enumerate(cast.players)]
        for name in (*speakers, *(alias.alias for alias in aliases)):
            spellings += [(name, player) for player in in_text.candidates(name)]
        of_cells = self.of_cells(cast, in_text, spellings)
        found = names_to_hide([line.text for line in lines], in_text, spellings)
        texts = [
            _HiddenText(line.text, mentions, hidden.players)
            for line, mentions in zip(lines, found, strict=True)
        ]
        new_lines = [
            replace(
                line,
                speaker=line.speaker and of_label(line.speaker),
                text=text.text,
                addressee=line.addressee and of_label(line.addressee),
                referents=tuple(
                    Referent(*text.moved((each.start, each.end)), of_label(each.name))
                    for each in line.referents
                ),
                variables=(*of_cells(dict(line.variables)).items(),),
            )
            for line, text in zip(lines, texts, strict=True)
        ]
        new_answers = [
            replace(
                answer,
                pronoun=answer.pronoun and texts[answer.line].moved(answer.pronoun),
                sentence=answer.sentence and texts[answer.line].moved(answer.sentence),
                predicted=answer.predicted and of_label(answer.predicted),
                probabilities={of_label(name): p for name, p in answer.probabilities.items()},
            )
            for answer in answers
        ]
        return hidden.name, new_lines, new_answers

    def of_cells(
        self, game: Game, names: Names, spellings: Sequence[tuple[str, int]]
    ) -> Callable[[Mapping[str, str]], dict[str, str]]:
        """Hides names in the researcher's own columns. Cells that differed still differ."""
        hidden = self.of_game(game)

        @cache
        def of_cell(cell: str) -> str:
            if cell == game.name or not any(map(str.isalpha, cell)):
                return hidden.name if cell == game.name else cell
            (found,) = names_to_hide([cell], names, spellings)
            text = _HiddenText(cell, found, hidden.players).text
            if all(each.player is not None for each in found):
                return text
            return f"{text} ({self._cells.setdefault(cell, len(self._cells) + 1)})"

        return lambda cells: {name: of_cell(cell) for name, cell in cells.items()}

    def save(self) -> None:
        """Rows are only ever added, so that notes and edits in the key stay."""
        if not self._added:
            _keep_from_git(self._key)
            return
        header, _, rows = csv_text(_HEADER, self._added).partition("\n")
        earlier = read_text(self._key).rstrip("\r\n") if self._key.exists() else header
        if not earlier.startswith(header):
            game, name, *_ = self._added[0]
            cause = f"it lacks {name} of {game}, and its columns are no longer as whom wrote them"
            raise refuse(self._key, cause, f"Add the rows yourself, or start it with {header}")
        write_text(self._key, f"{earlier}\n{rows}", private=True)
        _keep_from_git(self._key)
        notice(f"{self._key} links {len(self._added)} new pseudonym(s) to names. Keep it private.")
        self._added = []

    def _of_person(self, game: str, name: str) -> str:
        if game not in self._games:
            self._games[game] = next(self._new_games)
        if (key := (game, name_key(name))) not in self._people:
            self._people[key] = next(self._new_people)
            self._added.append((game, name, self._games[game], self._people[key], _VERSION))
        return self._people[key]

    def _read_key(self) -> None:
        faults: list[Fault] = []
        owners: dict[tuple[str, str], str] = {}
        for row in read_sheet(self._key, dict.fromkeys(_HEADER, ()), _HEADER[:4], faults):
            with at_line(faults, self._key, row.line):
                game, name, of_game, of_name = (row[column] for column in _HEADER[:4])
                if row.optional("whom_version") and row.number("whom_version") > _VERSION:
                    raise BadValue("its format is newer than this whom reads", "Upgrade whom.")
                if not (game and name and of_game and of_name):
                    raise BadValue("a name or a pseudonym is empty", "Fill it in.")
                if (
                    self._games.setdefault(game, of_game) != of_game
                    or self._people.setdefault((game, name_key(name)), of_name) != of_name
                ):
                    raise BadValue("an earlier row gives another pseudonym", "Make them agree.")
                for scope, pseudonym, owner in (("", of_game, game), (game, of_name, name)):
                    if (other := owners.setdefault((scope, name_key(pseudonym)), owner)) != owner:
                        cause = f"{quoted(pseudonym)} already stands for {quoted(other)}"
                        raise BadValue(cause, "Choose another pseudonym.")
        raise_if_any(faults)


class _HiddenText:
    """A line's words with pseudonyms for its names."""

    def __init__(self, text: str, mentions: Sequence[Mention], pseudonyms: Sequence[str]) -> None:
        words = ["Someone" if each.player is None else pseudonyms[each.player] for each in mentions]
        parts, reached = [], 0
        for mention, word in zip(mentions, words, strict=True):
            parts += [text[reached : mention.start], word]
            reached = mention.end
        self.text = "".join([*parts, text[reached:]])
        self._ends = [0, *(each.end for each in mentions)]
        self._starts = [each.start for each in mentions]
        growth = (len(word) - m.end + m.start for m, word in zip(mentions, words, strict=True))
        self._growth = [0, *accumulate(growth)]

    def moved(self, span: Span) -> Span:
        """Where a span now stands. An end inside a name goes to that name's end."""
        begun = [bisect(self._starts, place - 1) for place in span]
        start, end = (
            max(place, self._ends[names]) + self._growth[names]
            for place, names in zip(span, begun, strict=True)
        )
        return start, end


def _results_folder_of(key: Path, output: Path | None) -> Path | None:
    """The folder of results that `key` is in: this run's, a study's, or one of networks."""
    if output and key.is_relative_to(real_path(output)):
        return output
    if (key.parent / "whom-networks.json").exists():
        return key.parent
    named = (folder for folder in key.parents if folder.name == "results")
    return next((folder for folder in named if folder.with_name("dvc.yaml").exists()), None)


def _keep_from_git(key: Path) -> None:
    """Through this clone's own list, which changes no file of the repository."""
    command = ["git", "rev-parse", "--show-prefix", "--git-path", "info/exclude"]
    # There may be no git, or no repository here.
    with suppress(OSError, subprocess.CalledProcessError):
        said = subprocess.run(command, cwd=key.parent, capture_output=True, check=True).stdout
        prefix, ignored = os.fsdecode(said).split("\n")[:2]
        rule = os.fsencode("/" + re.sub(r"[\\*?\[]", r"\\\g<0>", prefix + key.name))
        (rules := key.parent / ignored).parent.mkdir(exist_ok=True)
        if not rules.exists() or rule not in rules.read_bytes().splitlines():
            with rules.open("ab") as file:
                file.write(b"\n" + rule + b"\n")


def _unused(letter: str, taken: set[str]) -> Iterator[str]:
    keys = set(map(name_key, taken))
    return (name for number in count(1) if name_key(name := f"{letter}{number:02}") not in keys)
