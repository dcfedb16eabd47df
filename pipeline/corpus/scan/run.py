"""Listing a corpus, without forgetting the videos that are on someone else's machine."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from pipeline.base.errors import notice
from pipeline.base.hashes import folder_hash, remembered_hash
from pipeline.base.tables import TableFormat
from pipeline.corpus.scan.images import write_images
from pipeline.corpus.scan.ledger import LEDGER, GameFiles, image_hashes, recording_hashes
from pipeline.corpus.scan.lists import write_hashes, write_lists
from pipeline.corpus.scan.media import MEDIA_FILE, Media, write_media
from pipeline.corpus.types import Corpus, Game

MODEL_FOLDERS = TableFormat(
    "model folders", 1, pa.schema([("setting", pa.string()), ("hash", pa.string())])
)


def scan(corpus: Corpus, files: Mapping[str, GameFiles], folder: Path) -> None:
    """The lists come out the same on every machine, whichever of the `files` it has."""
    games = sorted(corpus.games, key=lambda game: game.name)
    lines = [files[game.name] for game in games]
    media = [
        entry for game in games if (entry := current_media(game, None, files[game.name].media))
    ]
    at_hand = pose_sources(corpus)
    if elsewhere := [entry.game for entry in media if entry.game not in at_hand]:
        notice(
            f"{len(elsewhere)} game(s), such as {elsewhere[0]!r}, have no video or pose file on "
            f"this machine, and keep their poses. To make one text only, add "
            f'`"text_only": true` to its line in {LEDGER}.'
        )
    write_media(folder / MEDIA_FILE, media)
    write_lists(corpus, folder)
    write_images(folder, image_hashes(lines))
    transcripts = {line.game: line.transcript for line in lines if line.transcript}
    # The named columns are listed too, so that changing them reads the transcripts again.
    columns = {game.name: named for game in games if (named := corpus.part_of(game).columns)}
    write_hashes(folder / "transcripts.parquet", transcripts, columns and {"columns": columns})
    write_hashes(folder / "recordings.parquet", recording_hashes(lines))
    (folder / "origin.json").unlink(missing_ok=True)  # whom 0.2 wrote it


def write_model_folders(path: Path, named: Mapping[str, Path]) -> None:
    """The contents of the model folders that settings name, where DVC would see only their paths.

    A setting keeps its earlier hash where its folder is on another machine.
    """
    earlier = MODEL_FOLDERS.rows(path) if path.is_file() else []
    hashes = {row["setting"]: row["hash"] for row in earlier if row["setting"] in named}
    hashes |= {setting: folder_hash(folder) for setting, folder in named.items() if folder.is_dir()}
    rows = [{"setting": setting, "hash": digest} for setting, digest in sorted(hashes.items())]
    MODEL_FOLDERS.write(path, rows)


def pose_sources(corpus: Corpus) -> dict[str, Path]:
    """A pose file is used in place of its game's video."""
    return corpus.videos | corpus.poses


def media_at_hand(corpus: Corpus, games: Iterable[Game]) -> list[Media]:
    return [entry for game in games if (entry := _media_at_hand(corpus, game))]


def _media_at_hand(corpus: Corpus, game: Game) -> Media | None:
    players = len(game.players)
    if path := corpus.poses.get(game.name):
        video = None if game.pose_ids_are_players else corpus.videos.get(game.name)
        video_hash = remembered_hash(video) if video else None
        return Media(game.name, "poses", remembered_hash(path), game.pose_fps, players, video_hash)
    if path := corpus.videos.get(game.name):
        return Media(game.name, "video", remembered_hash(path), None, players)
    return None


def current_media(game: Game, at_hand: Media | None, earlier: Media | None) -> Media | None:
    """What is at hand, or else what the game is known to have on another machine."""
    entry = at_hand or earlier
    if entry is None:
        return None
    is_pose_file, video_hash = entry.kind == "poses", None
    if is_pose_file and not game.pose_ids_are_players:
        video_hash = entry.video_hash or (earlier.video_hash if earlier else None)
    pose_fps = (game.pose_fps or entry.pose_fps) if is_pose_file else None
    return replace(entry, players=len(game.players), pose_fps=pose_fps, video_hash=video_hash)
