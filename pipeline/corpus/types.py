"""What a corpus holds, once it has been read and checked."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Rules = Literal["whom", "mmsi"]
BENCHMARKS = ("youtube", "ego4d")
SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Game:
    """A row of games.csv. Player# is the place in `players`, from 0."""

    name: str
    players: tuple[str, ...]
    recording: str | None = None
    split: str | None = None
    pose_fps: float | None = None
    pose_ids_are_players: bool = False
    reference_time: float | None = None
    offset: float = 0.0
    corpus: str | None = None  # which corpus it is from, where a study has several


@dataclass(frozen=True)
class Anchor:
    """At `time` seconds into the video, the pixel (x, y) of the upright frame is on `player`."""

    game: str
    time: float
    player: int
    x: float
    y: float


@dataclass(frozen=True)
class Alias:
    """Another name for `player`, in one game or, without `game`, wherever they play."""

    alias: str
    player: str
    game: str | None = None


@dataclass(frozen=True)
class Provenance:
    """Where a corpus is from, for the card of a model that is trained on it."""

    source: str = ""
    licence: str = ""
    credit: str = ""


@dataclass(frozen=True)
class Corpus:
    """The three mappings go from a game's name to its file; only `transcripts` has every game."""

    root: Path
    games: tuple[Game, ...]
    transcripts: dict[str, Path]
    videos: dict[str, Path]
    poses: dict[str, Path]
    anchors: tuple[Anchor, ...] = ()
    aliases: tuple[Alias, ...] = ()
    rules: Rules = "whom"
    synthetic: bool = False
    benchmark: str | None = None  # which of BENCHMARKS it was imported from
    provenance: Provenance = Provenance()
