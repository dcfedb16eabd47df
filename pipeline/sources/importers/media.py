"""Giving imported games the base data set's videos and MViT features."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.base.errors import Fault, warn
from pipeline.sources.importers.base import BaseSubset, title_key
from pipeline.sources.importers.folders import GameName, link
from pipeline.sources.importers.mvit import FeatureFiles
from pipeline.talk.transcripts.types import Line


class BaseMedia:
    def __init__(self, base: BaseSubset, corpus: Path) -> None:
        self._base, self._corpus = base, corpus
        self._features = FeatureFiles(base.folder)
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
