"""A corpus folder to a `Corpus`, without opening its transcripts, videos or pose files."""

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from pipeline.base.errors import Fault, raise_if_any, refuse
from pipeline.base.text.faults import collecting, quoted
from pipeline.base.text.text import parse_json, read_text
from pipeline.corpus.aliases import read_aliases
from pipeline.corpus.anchors import read_anchors
from pipeline.corpus.folders import (
    TRANSCRIPT_SUFFIXES,
    files_by_game,
    pose_game,
    transcript_game,
    video_game,
)
from pipeline.corpus.games import read_games
from pipeline.corpus.types import BENCHMARKS, Corpus, Provenance, Rules

# 2 added source, licence and credit.
VERSION = 2
_PROVENANCE_KEYS = ("source", "licence", "credit")


def read_corpus(root: Path) -> Corpus:
    """Raises an `InputError` with every fault."""
    faults: list[Fault] = []
    corpus = read_sound_part(root, faults)
    raise_if_any(faults)
    return corpus


def read_sound_part(root: Path, faults: list[Fault]) -> Corpus:
    """The games that can be used. What is wrong with the rest is added to `faults`."""
    table = root / "games.csv"
    if not table.exists():
        cause = "this folder has no games.csv" if root.is_dir() else "there is no such folder"
        raise refuse(root, cause, "Name a folder that holds games.csv and transcripts/.")
    by_line, names = read_games(table, faults)
    transcripts = files_by_game(root / "transcripts", names, transcript_game, faults)
    videos = files_by_game(root / "videos", names, video_game, faults)
    poses = files_by_game(root / "poses", names, pose_game, faults)
    for line, game in by_line.items():
        if game.name not in transcripts:
            faults.append(_no_transcript(table, line, game.name))
        if game.name in poses and game.pose_fps is None:
            cause = f"{poses[game.name].name} does not say how many frames a second it has"
            faults.append(Fault(table, cause, "Give that in a `pose_fps` column.", line))

    games = tuple(game for game in by_line.values() if game.name in transcripts)
    corpus = Corpus(root, games, transcripts, videos, poses)
    unsound = names - {game.name for game in games}
    if (path := root / "anchors.csv").exists():
        with collecting(faults):
            corpus = replace(corpus, anchors=read_anchors(path, games, unsound))
    if (path := root / "aliases.csv").exists():
        with collecting(faults):
            corpus = replace(corpus, aliases=read_aliases(path, games, unsound))
    if (path := root / "corpus.json").exists():
        with collecting(faults):
            corpus = replace(corpus, **_read_options(path))
    return corpus


def _no_transcript(table: Path, line: int, game: str) -> Fault:
    fix = f"Add transcripts/{game}{', '.join(TRANSCRIPT_SUFFIXES)}, or remove this row."
    if game.isdigit():
        fix += " If a spreadsheet dropped leading zeros, put them back."
    return Fault(table, f"the game {quoted(game)} has no transcript", fix, line)


def _read_options(path: Path) -> dict[str, Any]:
    fix = 'Write it like {"version": 1, "rules": "whom", "synthetic": false}; rules may be "mmsi".'
    options = parse_json(read_text(path), path)
    if not isinstance(options, dict):
        raise refuse(path, "this is not a JSON object", fix)
    version = options.pop("version", VERSION)
    if type(version) is not int or version < 1:
        raise refuse(path, "`version` is not a whole number from 1", fix)
    if version > VERSION:
        cause = f"the corpus is in format version {version}; this whom reads {VERSION}"
        raise refuse(path, cause, "Upgrade whom.")
    provenance = {key: options.pop(key) for key in _PROVENANCE_KEYS if key in options}
    for key, value in provenance.items():
        if not isinstance(value, str):
            raise refuse(path, f"`{key}` is not text", "Put it in double quotes.")
    if unknown := sorted(options.keys() - {"rules", "synthetic", "benchmark"}):
        raise refuse(path, f"the key {quoted(unknown[0])} is not known", fix)
    if options.get("rules", "whom") not in get_args(Rules):
        raise refuse(path, f"`rules` is {quoted(str(options['rules']))}", fix)
    if not isinstance(options.get("synthetic", False), bool):
        raise refuse(path, "`synthetic` is neither true nor false", fix)
    if options.get("benchmark") not in (None, *BENCHMARKS):
        raise refuse(path, "`benchmark` is not known", f"Write {' or '.join(BENCHMARKS)}.")
    return options | {"provenance": Provenance(**provenance)}
