"""The files of the `players` stage, and the table of `whom track`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.base.errors import refuse
from pipeline.base.skeleton import JOINTS
from pipeline.base.tables import TableFormat
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.people.pose.tracks import Tracks

_POSE_SHAPE = (len(JOINTS), 3)
_POSE_LENGTH = len(JOINTS) * 3
_BATCH_ROWS = 50_000  # Parquet needs several times the memory of what it reads or writes at once
_KEYPOINTS = ("keypoints", pa.list_(pa.float32(), _POSE_LENGTH))
_STATE_NAMES = pa.array([state.name.lower() for state in State])
_TIME, _STATE = ("time", pa.float64()), ("state", pa.string())

POSES = TableFormat(
    "player poses", 1, pa.schema([_TIME, ("player", pa.int16()), _STATE, _KEYPOINTS])
)
NAMED_POSES = TableFormat(
    "named poses", 1, pa.schema([_TIME, ("player", pa.string()), _STATE, _KEYPOINTS])
)
UNNAMED = TableFormat("unnamed poses", 1, pa.schema([("step", pa.int32()), _KEYPOINTS]))
TRACK_MAP = TableFormat(
    "track map",
    1,
    pa.schema(
        [
            ("track", pa.int32()),
            ("start", pa.float64()),
            ("end", pa.float64()),
            ("player", pa.int16()),
        ]
    ),
)
SUMMARIES = TableFormat(
    "player summaries",
    1,
    pa.schema(
        [
            ("game", pa.string()),
            ("players", pa.list_(pa.string())),
            ("seen", pa.list_(pa.float64())),
            ("doubts", pa.list_(pa.string())),
            ("doubt_times", pa.list_(pa.float64())),
        ]
    ),
)
_SUMMARIES_FILE = "summaries.parquet"


@dataclass(frozen=True)
class GameSummary:
    game: str
    players: tuple[str, ...]
    seen: tuple[float, ...]  # per player, the share of steps
    doubts: tuple[str, ...]
    doubt_times: tuple[float, ...] = ()  # the moments worth a look, in seconds


@dataclass(frozen=True)
class Unnamed:
    """The people who were found and given to no player, in order of step."""

    step: NDArray[np.int32]  # (row,)
    keypoints: NDArray[np.float32]  # (row, joint, x y confidence)
    size: tuple[int, int] | None  # the frame's width and height, where known

    @staticmethod
    def among(tracks: Tracks, player: NDArray[np.intp]) -> "Unnamed":
        return Unnamed(tracks.step[player < 0], tracks.keypoints[player < 0], tracks.size)

    def at(self, step: int) -> NDArray[np.float32]:
        first, last = np.searchsorted(self.step, [step, step + 1])
        return self.keypoints[first:last]


def _file(folder: Path, kind: str, game: str) -> Path:
    return folder / kind / f"{game}.parquet"


def _pack(keypoints: NDArray[np.float32]) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(pa.array(keypoints.ravel()), _POSE_LENGTH)


def _unpack(table: pa.Table) -> NDArray[np.float32]:
    flat = table["keypoints"].combine_chunks().flatten().to_numpy(zero_copy_only=False)
    return flat.reshape(-1, *_POSE_SHAPE).copy()


def _pose_batches(poses: PlayerPoses, players: pa.Array) -> Iterator[dict[str, object]]:
    steps = max(1, _BATCH_ROWS // len(players))
    for first in range(0, max(1, len(poses.state)), steps):
        state = poses.state[first : first + steps]
        step, player = np.indices(state.shape).reshape(2, -1)
        yield {
            "time": (first + step) / poses.fps,
            "player": players.take(player),
            "state": _STATE_NAMES.take(state.ravel()),
            "keypoints": _pack(poses.keypoints[first : first + steps]),
        }


def write_named_poses(path: Path, poses: PlayerPoses, players: Sequence[str]) -> None:
    NAMED_POSES.write_batches(path, _pose_batches(poses, pa.array(players)), {"fps": poses.fps})


def write_player_poses(folder: Path, game: str, poses: PlayerPoses) -> None:
    players = poses.state.shape[1]
    batches = _pose_batches(poses, pa.array(range(players), pa.int16()))
    POSES.write_batches(
        _file(folder, "poses", game), batches, {"fps": poses.fps, "players": players}
    )


def read_player_poses(folder: Path, game: str) -> PlayerPoses | None:
    """A game's poses from the output of the `players` stage; None for a text-only game."""
    if not folder.is_dir():
        raise refuse(folder, "there is no such folder", "Run `dvc repro players`, or `dvc pull`.")
    path = _file(folder, "poses", game)
    if not path.exists():
        return None
    facts, table = POSES.facts(path), POSES.read(path, ["state"])
    names = table["state"].combine_chunks().dictionary_encode()
    states = np.array([State[name.upper()] for name in names.dictionary.to_pylist()], np.int8)
    state = states[names.indices.to_numpy()].reshape(-1, facts["players"])
    keypoints, row = np.empty((state.size, *_POSE_SHAPE), np.float32), 0
    for batch in POSES.batches(path, _BATCH_ROWS, ["keypoints"]):
        keypoints[row : row + len(batch)] = _unpack(pa.Table.from_batches([batch]))
        row += len(batch)
    return PlayerPoses(facts["fps"], keypoints.reshape(state.shape + _POSE_SHAPE), state)


def write_unnamed(folder: Path, game: str, unnamed: Unnamed) -> None:
    columns = {"step": unnamed.step, "keypoints": _pack(unnamed.keypoints)}
    UNNAMED.write(_file(folder, "unnamed", game), columns, {"size": unnamed.size})


def read_unnamed(folder: Path, game: str) -> Unnamed:
    path = _file(folder, "unnamed", game)
    size, table = UNNAMED.facts(path)["size"], UNNAMED.read(path)
    return Unnamed(table["step"].to_numpy(), _unpack(table), size and tuple(size))


def write_track_map(folder: Path, game: str, tracks: Tracks, player: NDArray[np.intp]) -> None:
    """A row for each stretch of a track ID that is one player, or nobody (null)."""
    order = np.lexsort((tracks.step, tracks.track))
    track, owner, time = tracks.track[order], player[order], tracks.step[order] / tracks.fps
    begins = np.ones(len(order), bool)
    begins[1:] = (np.diff(track) != 0) | (np.diff(owner) != 0)
    columns = {
        "track": track[begins],
        "start": time[begins],
        "end": time[np.roll(begins, -1)],
        "player": pa.array(owner[begins], pa.int16(), mask=owner[begins] < 0),
    }
    TRACK_MAP.write(_file(folder, "tracks", game), columns)


def write_summaries(folder: Path, summaries: Sequence[GameSummary]) -> None:
    SUMMARIES.write(folder / _SUMMARIES_FILE, [asdict(summary) for summary in summaries])


def read_summaries(folder: Path) -> list[GameSummary]:
    """One for each game with poses: those with most doubts first, then those seen least."""
    summaries = [
        GameSummary(row.pop("game"), **{name: tuple(cells) for name, cells in row.items()})
        for row in SUMMARIES.rows(folder / _SUMMARIES_FILE)
    ]
    return sorted(summaries, key=lambda one: (-len(one.doubts), min(one.seen), one.game))
