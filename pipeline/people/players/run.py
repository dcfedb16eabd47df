"""From tracks to named players: for one game, and as the `players` stage."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.base.errors import warn
from pipeline.base.files import atomic_folder
from pipeline.corpus.types import Anchor, Game
from pipeline.people.lips.identify import identify_with_lips
from pipeline.people.lips.table import Mouth, read_mouths
from pipeline.people.players import table
from pipeline.people.players.buffer import buffered_poses
from pipeline.people.players.identify import Identities
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.people.players.settings import PlayerSettings
from pipeline.people.pose.tracks import Tracks, read_tracks


@dataclass(frozen=True)
class Players:
    """Who is who in one game."""

    poses: PlayerPoses
    identities: Identities
    unnamed: table.Unnamed
    summary: table.GameSummary
    frame_size: tuple[int, int] | None = None  # None where no video fits the poses

    @property
    def grave_doubts(self) -> list[str]:
        return [doubt.text for doubt in self.identities.doubts if doubt.is_grave]


def name_players(
    tracks: Tracks,
    game: Game,
    anchors: Sequence[Anchor],
    settings: PlayerSettings,
    mouths: Sequence[Mouth] = (),
) -> Players:
    """The stage and every command name players with this. Other games' anchors are ignored."""
    identities = identify_with_lips(tracks, game, anchors, mouths)
    poses = buffered_poses(tracks, identities.player, game, settings.buffer)
    unnamed = table.Unnamed.among(tracks, identities.player)
    return Players(poses, identities, unnamed, summarise(game, poses, identities), tracks.size)


def find_players(
    tracks: Tracks,
    game: Game,
    anchors: Sequence[Anchor],
    settings: PlayerSettings,
    mouths: Sequence[Mouth] = (),
) -> Players:
    """`name_players`, with the doubts as warnings."""
    players = name_players(tracks, game, anchors, settings, mouths)
    for doubt in players.summary.doubts:
        warn(f"{game.name}: {doubt}")
    return players


def summarise(game: Game, poses: PlayerPoses, identities: Identities) -> table.GameSummary:
    seen = (poses.state == State.SEEN).sum(axis=0) / max(len(poses.state), 1)
    return table.GameSummary(
        game.name,
        game.players,
        tuple(seen.tolist()),
        tuple(doubt.text for doubt in identities.doubts),
        tuple(doubt.time for doubt in identities.doubts if doubt.time is not None),
    )


def fill_players_folder(
    games: Sequence[Game],
    anchors: Sequence[Anchor],
    pose_folder: Path,
    folder: Path,
    settings: PlayerSettings,
    lips_folder: Path | None = None,
) -> None:
    """Replace `folder` with the players of every game that has tracks in `pose_folder`."""
    summaries = []
    with atomic_folder(folder) as partial:
        for game in sorted(games, key=lambda game: game.name):
            path = pose_folder / f"{game.name}.parquet"
            if not path.exists():
                continue
            tracks = read_tracks(path)
            mouths = read_mouths(lips_folder / path.name) if lips_folder else []
            players = name_players(tracks, game, anchors, settings, mouths)
            for doubt in players.grave_doubts:
                warn(f"{game.name}: {doubt}")
            table.write_player_poses(partial, game.name, players.poses)
            table.write_track_map(partial, game.name, tracks, players.identities.player)
            table.write_unnamed(partial, game.name, players.unnamed)
            summaries.append(players.summary)
        table.write_summaries(partial, summaries)
    if doubtful := sum(bool(summary.doubts) for summary in summaries):
        warn(f"who is who is in doubt in {doubtful} of {len(summaries)} games: see the report")
