"""One subset of "Werewolf Among Us" (Lai et al. 2023), laid out as on the Hugging Face Hub."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pipeline.base.errors import refuse
from pipeline.base.text.faults import quoted
from pipeline.base.text.text import tidy
from pipeline.corpus.folders import video_game
from pipeline.corpus.types import SPLITS
from pipeline.sources.importers.folders import GameName, read_json

FOLDERS = {"youtube": "Youtube", "ego4d": "Ego4D"}


def title_key(name: str) -> str:
    """Transcripts have # where the other files have a space."""
    return tidy(name.replace(" ", "#"))


def by_title(paths: Iterable[Path]) -> dict[str, Path]:
    return {title_key(path.stem): path for path in sorted(paths) if not path.name.startswith(".")}


@dataclass(frozen=True)
class Listing:
    """A game's record in a split file. In Ego4D it covers all the game's parts."""

    file: Path
    record: dict[str, Any]

    @property
    def split(self) -> str:
        return self.file.stem


class BaseSubset:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def videos(self) -> dict[str, Path]:
        files = (self.folder / "videos").glob("*")
        return by_title(path for path in files if path.is_file() and video_game(path))

    @cached_property
    def outcomes(self) -> dict[str, Path]:
        return by_title(self.folder.glob("vote_outcome*/*.json"))

    def listing(self, name: GameName) -> Listing | None:
        return self._listings.get(title_key(f"{name.recording}_{name.game}"))

    @cached_property
    def _listings(self) -> dict[str, Listing]:
        listings: dict[str, Listing] = {}
        for file in (self.folder / "split" / f"{split}.json" for split in SPLITS):
            for name, record in _records(file) if file.exists() else ():
                earlier = listings.setdefault(title_key(name), Listing(file, record))
                if earlier.file != file:
                    cause = f"the game {quoted(name)} is also in {earlier.file.name}"
                    raise refuse(file, cause, "Keep it in one split.")
        return listings


def find_subsets(root: Path) -> dict[str, BaseSubset]:
    """`root` is the data set's folder, or one subset's."""
    folders = [*root.iterdir(), root.resolve()] if root.is_dir() else []
    found = {
        subset: BaseSubset(folder)
        for subset in FOLDERS
        for folder in folders
        if folder.name.lower() == subset and folder.is_dir()
    }
    if not found:
        cause = "it holds neither Youtube/ nor Ego4D/" if folders else "there is no such folder"
        raise refuse(root, cause, "Name the folder of the Werewolf Among Us data set.")
    return found


def _records(file: Path) -> Iterable[tuple[str, dict[str, Any]]]:
    content = read_json(file)
    records: list[Any] = content if isinstance(content, list) else [None]
    for record in records:
        title = isinstance(record, dict) and (record.get("video_name") or record.get("EG_ID"))
        if not title or "Game_ID" not in record:
            cause = "this is not a list of games, each with Game_ID and video_name or EG_ID"
            raise refuse(file, cause, "Download it again.")
        yield f"{title}_{record['Game_ID']}", record
