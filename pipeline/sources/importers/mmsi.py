"""The benchmark and keypoints of Lee et al. (2024) to corpora that give exactly their samples."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pipeline.base.errors import Fault, notice, raise_if_any, refuse
from pipeline.base.files import fingerprint, write_text
from pipeline.base.progress import progress_bars
from pipeline.base.text.faults import collecting, quoted
from pipeline.corpus.types import Game
from pipeline.corpus.write import write_corpus_json, write_games
from pipeline.sources.importers.base import FOLDERS, BaseSubset, find_subsets
from pipeline.sources.importers.folders import (
    SUBSETS,
    GameName,
    read_json,
    roster_in,
    write_corpora,
)
from pipeline.sources.importers.keypoints import FPS, convert_keypoints
from pipeline.sources.importers.labels import joined_transcript
from pipeline.sources.importers.media import BaseMedia
from pipeline.talk.transcripts.mmsi import read_authors_game

_VALIDATION_SHARE = 1 / 8  # of the authors' training games


@dataclass(frozen=True)
class _Release:
    subset: str
    benchmark: Path
    keypoints: Path


def import_mmsi(
    source: Path, destination: Path, base: Path | None = None, subset: str | None = None
) -> list[Path]:
    """Returns the corpora that were written."""
    bases = find_subsets(base) if base else {}
    writers = {}
    for release in _releases(source, subset):
        if base and release.subset not in bases:
            fix = "Download it, or choose the other benchmark with --subset."
            raise refuse(base, f"it has no {FOLDERS[release.subset]}/", fix)
        writers[release.subset] = partial(_write_corpus, release, bases.get(release.subset))
    return write_corpora(destination, writers)


def _releases(source: Path, only: str | None) -> list[_Release]:
    wanted = [only] if only else SUBSETS
    releases = [
        _Release(
            subset, source / "benchmark" / subset, source / "keypoints" / f"keypoints_{subset}"
        )
        for subset in wanted
        if (source / "benchmark" / subset).is_dir()
    ]
    if not releases:
        cause = f"there is no {' or '.join(f'benchmark/{subset}/' for subset in wanted)} in it"
        fix = "Name the folder that holds the authors' benchmark/ and keypoints/."
        raise refuse(source, cause if source.is_dir() else "there is no such folder", fix)
    raise_if_any(
        Fault(release.keypoints, "there is no such folder", "Unpack the authors' keypoints there.")
        for release in releases
        if not release.keypoints.is_dir()
    )
    return releases


def _write_corpus(release: _Release, base: BaseSubset | None, corpus: Path) -> None:
    splits = _read_splits(release.benchmark / "data_split.json")
    media = BaseMedia(base, corpus) if base else None
    faults: list[Fault] = []
    games = []
    with progress_bars() as bars:
        for name, split in bars.track(splits.items(), description=release.subset):
            with collecting(faults):
                games.append(_import_game(release, name, split, media, corpus))
    raise_if_any(faults)
    if media:
        media.warn_of_missing()
    games = _with_validation(games)
    write_games(corpus / "games.csv", games)
    write_corpus_json(corpus, rules="mmsi", benchmark=release.subset)
    counts = Counter(game.split for game in games)
    sizes = f"{counts['train']} train, {counts['val']} val and {counts['test']} test"
    notice(f"{release.subset}: {sizes} games")


def _read_splits(path: Path) -> dict[str, str]:
    content = read_json(path)
    splits: dict[str, str] = {}
    for split in ("train", "test"):
        names = content.get(split) if isinstance(content, dict) else None
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise refuse(path, f"it has no list of {split} games", "Download it again.")
        for name in names:
            if name in splits:
                raise refuse(path, f"the game {quoted(name)} is listed twice", "List it once.")
            splits[name] = split
    if not splits:
        raise refuse(path, "it lists no games", "Download it again.")
    return splits


def _import_game(
    release: _Release, name: str, split: str, media: BaseMedia | None, corpus: Path
) -> Game:
    parts = GameName.parse(name, release.benchmark / "data_split.json")
    meta_file = release.benchmark / "meta_data" / f"{parts.recording}.json"
    meta = read_json(meta_file)
    record = meta.get(parts.game) if isinstance(meta, dict) else None
    # As a label, the name Player0 could not be told from the tag [Player0].
    names = roster_in(record, meta_file, parts.game)
    players = tuple(re.sub(r"^Player(?=\d+$)", "Player ", each) for each in names)
    game = Game(name, players, parts.recording, split, FPS, pose_ids_are_players=True)

    plain = release.benchmark / "transcripts" / "anonymized" / f"{name}.txt"
    labelled = release.benchmark / "transcripts" / "anonymized_labeled" / f"{name}.txt"
    transcript = corpus / "transcripts" / f"{name}.txt"
    write_text(transcript, joined_transcript(plain, labelled, game))
    if media:
        media.add(name, read_authors_game(transcript, game)[0], plain)

    poses = corpus / "poses" / f"{name}.json.gz"
    frames = convert_keypoints(release.keypoints / f"{name}.npy", poses, len(players))
    return replace(game, reference_time=_reference_frame(release, name, frames) / FPS)


def _reference_frame(release: _Release, name: str, frames: int) -> int:
    path = release.keypoints / "reference_timestamps.json"
    content = read_json(path)
    frame = content.get(name) if isinstance(content, dict) else None
    if type(frame) is not int or not -frames <= frame < frames:
        cause = f"it does not give one of the {frames} frames of {quoted(name)}"
        raise refuse(path, cause, "Download the keypoints again.")
    return frame % frames


def _with_validation(games: list[Game]) -> list[Game]:
    """Whole recordings leave train, in an order fixed by their names. One always stays."""
    sizes = Counter(game.recording for game in games if game.split == "train")
    chosen: list[str | None] = []
    for recording in sorted(sizes, key=fingerprint)[:-1]:
        if sum(sizes[each] for each in chosen) < _VALIDATION_SHARE * sizes.total():
            chosen.append(recording)
    return [
        replace(game, split="val") if game.split == "train" and game.recording in chosen else game
        for game in games
    ]
