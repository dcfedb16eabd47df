"""The base data set's videos, and its MViT features in the order of a transcript's lines."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from pipeline.base.errors import Fault, refuse, warn
from pipeline.base.text.faults import BadValue
from pipeline.base.text.numbers import parse_time
from pipeline.sources.importers.base import BaseSubset, Listing, by_title, title_key
from pipeline.sources.importers.folders import GameName, link
from pipeline.talk.transcripts.types import Line

_Said = tuple[float | None, str]  # a time, and the bare words of what was said
_ALIKE = 0.6


class BaseMedia:
    def __init__(self, base: BaseSubset, corpus: Path) -> None:
        self._base, self._corpus = base, corpus
        self._features = _FeatureFiles(base.folder)
        self._games = 0
        self._without: dict[str, list[str]] = {"video": [], "MViT features": []}

    def add(self, game: str, lines: Sequence[Line], transcript: Path) -> None:
        """`lines` are those of `transcript`, which messages name."""
        self._games += 1
        if video := self._base.videos.get(title_key(game)):
            link(video, self._corpus / "videos" / f"{game}{video.suffix}")
        else:
            self._without["video"].append(game)
        name = GameName.parse(game, transcript)
        listing = self._base.listing(name)
        target = self._corpus / "mvit" / f"{game}.npy"
        if not (
            lines and listing and self._features.place(name, listing, lines, transcript, target)
        ):
            self._without["MViT features"].append(game)

    def warn_of_missing(self) -> None:
        for what, games in self._without.items():
            if games:
                cause = f"{len(games)} of {self._games} games have no {what}, such as {games[0]}"
                fix = "If you need them, complete the download and import again."
                warn(Fault(self._base.folder, cause, fix))


class _FeatureFiles:
    """The `.npy` files in a subset's `mvit*.zip`, or in any folder of the subset."""

    def __init__(self, folder: Path) -> None:
        self._files = by_title(folder.glob("*/**/*.npy"))
        self._archives: dict[str, tuple[Path, str]] = {}
        for archive in () if self._files else sorted(folder.glob("mvit*.zip")):
            try:
                with zipfile.ZipFile(archive) as opened:
                    members = by_title(Path(n) for n in opened.namelist() if n.endswith(".npy"))
            except zipfile.BadZipFile:
                raise refuse(
                    archive, "this is not a whole zip file", "Download it again."
                ) from None
            self._archives |= {key: (archive, path.as_posix()) for key, path in members.items()}

    def place(
        self, name: GameName, listing: Listing, lines: Sequence[Line], source: Path, target: Path
    ) -> bool:
        """Make row `i` of `target` belong to `lines[i]`. False where the game has no features."""
        key = title_key(f"{name.recording}_{name.game}")
        if key not in self._files and key not in self._archives:
            return False
        features = self._load(key)
        rows = _rows(lines, listing, len(features))
        if lost := [line.number for line, row in zip(lines, rows, strict=True) if row is None]:
            numbers = ", ".join(map(str, lost[:10])) + (", ..." if lost[10:] else "")
            cause = f"{len(lost)} line(s) match no MViT row listed in {listing.file} ({numbers})"
            warn(Fault(source, cause, "Their features are NaN.", lost[0]))
        if key in self._files and rows == list(range(len(features))):
            link(self._files[key], target)
        else:
            missing = np.full(features.shape[1:], np.nan, features.dtype)
            target.parent.mkdir(exist_ok=True)
            np.save(target, np.stack([missing if row is None else features[row] for row in rows]))
        return True

    def _load(self, key: str) -> np.ndarray:
        file, member = (self._files[key], "") if key in self._files else self._archives[key]
        try:
            if member:
                with zipfile.ZipFile(file) as archive:
                    features = np.load(io.BytesIO(archive.read(member)))
            else:
                features = np.load(file)
        except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
            features = None
        if not isinstance(features, np.ndarray) or features.ndim < 2 or features.dtype.kind != "f":
            cause = "this is not a NumPy array with a row of numbers for each utterance"
            raise refuse(file / member, cause, "Download it again.")
        return features


def _rows(lines: Sequence[Line], listing: Listing, stored: int) -> list[int | None]:
    try:
        dialogue = listing.record["Dialogue"]
        ids = [int(each["Rec_Id"]) for each in dialogue]
        theirs = [(_seconds(each.get("timestamp")), _words(each["utterance"])) for each in dialogue]
    except (KeyError, TypeError, ValueError, AttributeError):
        cause = "a game has no Dialogue with Rec_Id and utterance"
        raise refuse(listing.file, cause, "Download it again.") from None
    pairs = _pair([(line.start, _words(line.text)) for line in lines], theirs)
    rows = {line: ids[record] - 1 for line, record in pairs.items() if 1 <= ids[record] <= stored}
    return [rows.get(index) for index in range(len(lines))]


def _pair(ours: list[_Said], theirs: list[_Said]) -> dict[int, int]:
    """Lines and records in the same order. Anonymising may have changed a name in the words."""
    pairs: dict[int, int] = {}
    for kind, start, end, first, stop in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        if kind == "equal":
            pairs |= zip(range(start, end), range(first, stop), strict=True)
            continue
        for line in range(start, end):
            alike = (each for each in range(first, stop) if _same(ours[line], theirs[each]))
            if (record := next(alike, None)) is not None:
                pairs[line], first = record, record + 1
    return pairs


def _same(ours: _Said, theirs: _Said) -> bool:
    if theirs[0] is None:
        return ours[1] == theirs[1]
    return ours[0] == theirs[0] and (
        ours[1].count(" ") == theirs[1].count(" ")
        or SequenceMatcher(None, ours[1], theirs[1]).ratio() >= _ALIKE
    )


def _words(text: str) -> str:
    return " ".join(re.sub(r"[^\w\s]", "", text.casefold()).split())


def _seconds(timestamp: object) -> float | None:
    try:
        return parse_time(str(timestamp))
    except BadValue:
        return None
