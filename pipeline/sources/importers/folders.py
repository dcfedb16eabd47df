"""Where an import writes, and what both data sets call their games."""

import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.base.errors import Fault, raise_if_any, refuse
from pipeline.base.files import new_folder
from pipeline.base.text.faults import BadValue, collecting, quoted
from pipeline.base.text.text import parse_json, read_text
from pipeline.corpus.games import check_game_name
from pipeline.corpus.roster import split_roster

SUBSETS = ("youtube", "ego4d")


@dataclass(frozen=True)
class GameName:
    """`<recording>_Game<N>`, which in Ego4D has a further `_<part>`."""

    recording: str
    game: str

    @classmethod
    def parse(cls, name: str, source: Path) -> "GameName":
        try:
            check_game_name(name)
        except BadValue as error:
            raise refuse(source, error.cause, error.fix) from None
        if not (match := re.fullmatch(r"(.+)_(Game\d+)(?:_\d+)?", name)):
            cause = f"the game {quoted(name)} is not named <recording>_Game<N>"
            raise refuse(source, cause, "Restore the name that it was released with.")
        return cls(match[1], match[2])


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def roster_in(record: Any, source: Path, game: str) -> tuple[str, ...]:
    """The `playerNames` of one game's record."""
    names = record.get("playerNames") if isinstance(record, dict) else None
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        fix = f'Add {{"{game}": {{"playerNames": [...]}}}}, left to right.'
        raise refuse(source, f"it has no list of playerNames for {game}", fix)
    try:
        if any(set(name) & set("|[]\\") or not name.strip() for name in names):
            raise BadValue("a name is empty or holds one of | [ ] \\", "Correct it.")
        return split_roster("|".join(names))
    except BadValue as error:
        raise refuse(source, f"in {game}, {error.cause}", error.fix) from None


def write_corpora(destination: Path, writers: Mapping[str, Callable[[Path], None]]) -> list[Path]:
    """One subset becomes `destination`; several each get a folder in it. All or nothing."""
    places = {subset: subset if len(writers) > 1 else "" for subset in writers}
    faults: list[Fault] = []
    with new_folder(destination) as folder:
        for subset, write in writers.items():
            (folder / places[subset]).mkdir(exist_ok=True)
            with collecting(faults):
                write(folder / places[subset])
        raise_if_any(dict.fromkeys(faults))
    return [destination / place for place in places.values()]


def link(source: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    try:
        target.symlink_to(source.resolve())
    except OSError:  # Windows without developer mode, and some network drives
        shutil.copyfile(source, target)
