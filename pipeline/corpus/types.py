"""What a corpus holds, once it has been read and checked."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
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
    order_by_lips: bool = False  # `players` are in any order, and their lips say who is who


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
class Origin:
    """What is known of one corpus as a whole. The fields are flat, to be stored as JSON."""

    name: str  # its folder's; `Game.corpus`, where a study has several
    synthetic: bool = False
    synthetic_poses: bool = False  # the talk is real, and the keypoints are simulated
    source: str = ""
    licence: str = ""
    credit: str = ""


@dataclass(frozen=True)
class Corpus:
    """The mappings go from a game's name to its file.

    Several corpora are read as one, which has all their games and files, and each of them in
    `parts`. It is `synthetic` if any of them is.
    """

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
    synthetic_poses: bool = False
    # The video or sound of each game that has no transcript yet.
    recordings: dict[str, Path] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)  # the headings of its transcripts
    parts: dict[str, "Corpus"] = field(default_factory=dict)  # by `Game.corpus`

    def part_of(self, game: Game) -> "Corpus":
        """The corpus whose folder holds this game."""
        return self.parts.get(game.corpus or "", self)

    @property
    def origins(self) -> tuple[Origin, ...]:
        """One for each of several corpora, or for this one alone."""
        parts = self.parts or {self.root.resolve().name: self}
        return tuple(
            Origin(name, part.synthetic, part.synthetic_poses, **asdict(part.provenance))
            for name, part in parts.items()
        )
