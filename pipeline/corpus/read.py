"""A corpus folder to a `Corpus`, without opening its transcripts, videos or pose files."""

import json
from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any, refuse
from pipeline.base.text.faults import collecting, quoted
from pipeline.corpus.aliases import read_aliases
from pipeline.corpus.anchors import read_anchors
from pipeline.corpus.folders import (
    TRANSCRIPT_SUFFIXES,
    files_by_game,
    pose_game,
    sound_game,
    transcript_game,
    video_game,
)
from pipeline.corpus.games import read_games
from pipeline.corpus.options import read_options
from pipeline.corpus.several import combined, holds_corpora, part_folders
from pipeline.corpus.types import Corpus


def read_corpus(root: Path, transcribed: Container[str] = ()) -> Corpus:
    """`root` is a corpus, or a folder of several. Raises an `InputError` with every fault.

    A game needs a transcript or a recording, unless it is among those already `transcribed`.
    """
    faults: list[Fault] = []
    corpus = read_sound_part(root, faults, transcribed)
    raise_if_any(faults)
    return corpus


def read_scanned_corpus(root: Path) -> Corpus:
    """For the stages after `scan`, which knows whose recordings are on another machine."""
    return read_corpus(root, _AnyGame())


class _AnyGame(Container[str]):
    def __contains__(self, game: object) -> bool:
        return True


def is_corpus(root: Path) -> bool:
    """Whether this is a corpus or a folder of several, and not, say, a folder of transcripts."""
    return (root / "games.csv").exists() or holds_corpora(root)


def check_corpus_folder(root: Path) -> None:
    """Refuse a path that leads to no corpus, without reading any."""
    if is_corpus(root):
        return
    fix = "Name a folder that holds games.csv and transcripts/, or a folder of such folders."
    if root.is_dir():
        raise refuse(root, "this folder has no games.csv", fix)
    if root.exists():
        raise refuse(root, "this is a file, and a corpus is a folder", fix)
    if link := next((path for path in (root, *root.parents) if _leads_nowhere(path)), None):
        cause = f"this link leads to {link.readlink()}, which was moved or deleted"
        raise refuse(link, cause, "Link to its new place.")
    name = json.dumps(root.as_posix(), ensure_ascii=False)
    fix = (
        "Check the path. If it is a study's `corpus`, say where that lies on this machine, with "
        f"this in local.yaml: corpora: {{{name}: FOLDER}}"
    )
    raise refuse(root, "there is no such folder", fix)


def read_sound_part(root: Path, faults: list[Fault], transcribed: Container[str] = ()) -> Corpus:
    """The games that can be used. What is wrong with the rest is added to `faults`."""
    check_corpus_folder(root)
    if (root / "games.csv").exists():
        return _read_one(root, faults, transcribed)
    parts = {}
    for folder in part_folders(root):
        with collecting(faults):
            if not (folder / "games.csv").exists():
                check_corpus_folder(folder)
                raise refuse(folder, "this folder holds corpora itself", "Move them up a level.")
            parts[folder.name] = _read_one(folder, faults, transcribed)
    return combined(root, parts, faults)


def _read_one(root: Path, faults: list[Fault], transcribed: Container[str]) -> Corpus:
    table = root / "games.csv"
    by_line, names = read_games(table, faults)
    transcripts = files_by_game(root / "transcripts", names, transcript_game, faults)
    videos = files_by_game(
        root / "videos", names, video_game, faults, lambda path: sound_game(path) in names
    )
    sounds = files_by_game(
        root / "videos", names, sound_game, [], lambda path: sound_game(path) not in names
    )
    poses = files_by_game(root / "poses", names, pose_game, faults)
    recordings = {name: path for name, path in (sounds | videos).items() if name not in transcripts}
    with_talk = {*transcripts, *recordings, *(name for name in names if name in transcribed)}
    for line, game in by_line.items():
        if game.name not in with_talk:
            faults.append(_no_transcript(table, line, game.name))
        if game.name in poses and game.pose_fps is None:
            cause = f"{poses[game.name].name} does not say how many frames a second it has"
            faults.append(Fault(table, cause, "Give that in a `pose_fps` column.", line))

    games = tuple(game for game in by_line.values() if game.name in with_talk)
    corpus = Corpus(root, games, transcripts, videos, poses, recordings=recordings)
    unsound = names - {game.name for game in games}
    if (path := root / "anchors.csv").exists():
        with collecting(faults):
            corpus = replace(corpus, anchors=read_anchors(path, games, unsound))
    if (path := root / "aliases.csv").exists():
        with collecting(faults):
            corpus = replace(corpus, aliases=read_aliases(path, games, unsound))
    if (path := root / "corpus.json").exists():
        with collecting(faults):
            corpus = replace(corpus, **read_options(path))
    return corpus


def _leads_nowhere(path: Path) -> bool:
    return path.is_symlink() and not path.exists()


def _no_transcript(table: Path, line: int, game: str) -> Fault:
    fix = (
        f"Add transcripts/{game}{', '.join(TRANSCRIPT_SUFFIXES)}, put its recording in videos/, "
        "or remove this row."
    )
    if game.isdigit():
        fix += " If a spreadsheet dropped leading zeros, put them back."
    return Fault(table, f"the game {quoted(game)} has no transcript", fix, line)
