"""Listing a corpus, without forgetting the videos that are on someone else's machine."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from pipeline.base.errors import notice
from pipeline.base.files import content_hash, fingerprint, write_json
from pipeline.base.hashes import remembered_hash
from pipeline.corpus.scan.images import read_images, write_images
from pipeline.corpus.scan.lists import read_hashes, scanned_recordings, write_hashes, write_lists
from pipeline.corpus.scan.media import Media, read_media, write_media
from pipeline.corpus.types import Corpus, Game


def scan(corpus: Corpus, folder: Path, media_path: Path) -> None:
    transcripts = {
        game.name: content_hash(path)
        for game in corpus.games
        if (path := corpus.transcripts.get(game.name))
    }
    origin = {"version": 1, "corpus": fingerprint(str(corpus.root))}
    earlier = {entry.game: entry for entry in read_media(media_path)} if media_path.exists() else {}
    images = read_images(folder) if media_path.exists() else {}
    for name in _namesakes(folder, origin, transcripts):
        earlier.pop(name, None)
        images = {source: digest for source, digest in images.items() if source[0] != name}

    at_hand = {game.name: _media_at_hand(corpus, game) for game in corpus.games}
    media = {
        game.name: current_media(game, at_hand[game.name], earlier.get(game.name))
        for game in corpus.games
    }
    elsewhere = [game for game in corpus.games if media[game.name] and not at_hand[game.name]]
    if elsewhere:
        notice(
            f"{len(elsewhere)} game(s), such as {elsewhere[0].name!r}, have no video or pose file "
            f"on this machine, and keep their poses. To make them text only, delete {media_path}."
        )

    write_media(media_path, [entry for _, entry in sorted(media.items()) if entry])
    write_lists(corpus, folder)
    write_images(corpus, folder, images)
    write_hashes(folder / "transcripts.parquet", transcripts)
    _write_recordings(folder, corpus)
    write_json(folder / "origin.json", origin)


def _write_recordings(folder: Path, corpus: Corpus) -> None:
    """The games that have no transcript. One whose recording is elsewhere keeps its hash."""
    known = scanned_recordings(folder)
    known |= {name: remembered_hash(file) for name, file in corpus.recordings.items()}
    untranscribed = {game.name for game in corpus.games} - corpus.transcripts.keys()
    hashes = {name: known[name] for name in sorted(untranscribed & known.keys())}
    write_hashes(folder / "recordings.parquet", hashes)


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
    """What is at hand, or else what the last scan listed: it may be on another machine."""
    entry = at_hand
    if entry is None and earlier:
        pose_fps = (game.pose_fps or earlier.pose_fps) if earlier.kind == "poses" else None
        entry = replace(earlier, players=len(game.players), pose_fps=pose_fps)
    if entry is None:
        return None
    if entry.kind != "poses" or game.pose_ids_are_players:
        return replace(entry, video_hash=None)
    return replace(entry, video_hash=entry.video_hash or (earlier.video_hash if earlier else None))


def _namesakes(
    folder: Path, origin: Mapping[str, object], transcripts: Mapping[str, str]
) -> list[str]:
    """Games that share only a name with the last scan's: another folder, and other words."""
    last_origin, last_hashes = folder / "origin.json", folder / "transcripts.parquet"
    if not (last_origin.exists() and last_hashes.exists()):
        return []
    if json.loads(last_origin.read_bytes()) == origin:
        return []
    return [name for name, old in read_hashes(last_hashes).items() if transcripts.get(name) != old]
