"""The recordings in a folder: the games of a corpus, or a plain folder's transcripts.

A plain folder that has no transcript is read for its sound and video files.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from pipeline.base.errors import Fault, notice, refuse
from pipeline.corpus.folders import is_recording, transcript_game
from pipeline.corpus.read import is_corpus, read_sound_part
from pipeline.inputs.recording import Details, Recording, game_recording, read_recording
from pipeline.talk.speech.run import NO_SPEECH, SpeechWork
from pipeline.talk.transcripts.read import is_meeting_chat

# How the tables that whom writes for a whole folder begin.
_OWN_TABLES = tuple(
    f"{mark}game{gap}{second}{gap}".encode()
    for mark in ("", "\ufeff")
    for gap in ",\t"
    for second in ("line", "task")
)


def recordings_in(
    folder: Path,
    details: Details,
    faults: list[Fault],
    leave_out: Path | None = None,
    speech: SpeechWork = NO_SPEECH,
) -> dict[str, Callable[[], Recording]]:
    """For each game, how to read it. What is wrong with a corpus's lists is added to `faults`."""
    if is_corpus(folder):
        check_no_details(folder, details)
        corpus = read_sound_part(folder, faults, speech.hashes)
        return {game.name: partial(game_recording, corpus, game, speech) for game in corpus.games}
    if replace(details, players=None, aliases=None) != Details():
        fix = "Give one transcript, or make the folder a corpus, which has each game's own."
        raise refuse(folder, "a video, poses, anchors or an offset describe one recording", fix)
    paths = transcripts_in(folder, details, leave_out) or [*filter(is_recording, _visible(folder))]
    if not paths:
        fix = "Name a corpus, or a folder that holds the transcripts themselves, not in subfolders."
        raise refuse(folder, "this folder has no transcript and no games.csv", fix)
    if others := sorted(path.name for path in set(_visible(folder)) - set(paths)):
        more = f" and {len(others) - 5} more" if others[5:] else ""
        notice(f"{folder}: not read as transcripts: {', '.join(others[:5])}{more}")
    stems = Counter(path.stem for path in paths)
    names = {path: path.stem if stems[path.stem] == 1 else path.name for path in paths}
    return {name: partial(read_recording, path, details, name) for path, name in names.items()}


def check_no_details(corpus: Path, details: Details) -> None:
    if details != Details():
        fix = "Leave out the options that describe a recording, or give the game's transcript."
        raise refuse(corpus, "a corpus has its own videos, rosters, anchors and offsets", fix)


def transcripts_in(folder: Path, details: Details, leave_out: Path | None = None) -> list[Path]:
    others = [path.resolve() for path in (details.aliases, leave_out) if path]
    return [
        path
        for path in _visible(folder)
        if transcript_game(path) and not path.is_dir() and path.resolve() not in others
        if not _is_own_table(path) and not is_meeting_chat(path)
    ]


def _visible(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "~$"))]


def _is_own_table(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(16).startswith(_OWN_TABLES)
    except OSError:
        return False  # reading it as a transcript will say what is wrong
