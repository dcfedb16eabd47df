"""Finding each game's transcript, video and pose file."""

from collections.abc import Callable, Collection
from pathlib import Path

from pipeline.base.errors import Fault, warn
from pipeline.base.text.text import trimmed

TRANSCRIPT_SUFFIXES = (".txt", ".csv", ".tsv", ".vtt", ".srt", ".json", ".eaf")
_POSE_SUFFIXES = (".json", ".json.gz")
# Any container counts as a video, so these are the things that lie beside one.
_NOT_VIDEO = (
    *TRANSCRIPT_SUFFIXES,
    *(".jpg", ".jpeg", ".png", ".wav", ".mp3", ".m4a", ".flac", ".npy", ".md", ".xml", ".part"),
)
# What DVC, ELAN, editors and file managers leave behind.
_LITTER = (".dvc", ".pfsx", ".eaf.001", ".bak", "~", "thumbs.db", "desktop.ini")


def transcript_game(path: Path) -> str | None:
    return path.stem if path.suffix.lower() in TRANSCRIPT_SUFFIXES else None


def video_game(path: Path) -> str | None:
    return None if path.suffix.lower() in _NOT_VIDEO else path.stem


def pose_game(path: Path) -> str | None:
    name = path.name
    return next((name[: -len(end)] for end in _POSE_SUFFIXES if name.lower().endswith(end)), None)


def files_by_game(
    folder: Path,
    games: Collection[str],
    game_of: Callable[[Path], str | None],
    faults: list[Fault],
) -> dict[str, Path]:
    """Names are compared, never used as patterns or joined to a path, so any name is safe."""
    found: dict[str, Path] = {}
    strays = []
    for path in sorted(folder.iterdir()) if folder.is_dir() else []:
        if path.name.lower().endswith(_LITTER):
            continue
        game = trimmed(game_of(path) or "")
        if not game or game not in games or path.is_dir():
            if not path.name.startswith((".", "~$")):
                strays.append(path.name)
        elif not path.exists():
            warn(Fault(path, "this link leads nowhere, so the file is absent", "Restore it."))
        elif found.setdefault(game, path) != path:
            cause = f"{found[game].name} and {path.name} are both for one game"
            faults.append(Fault(folder, cause, "Move one of them out of this folder."))
    if strays:
        names = ", ".join(strays[:5]) + (f" and {len(strays) - 5} more" if strays[5:] else "")
        fix = "To use a file, name it after a game in games.csv, with a suffix that whom reads."
        warn(Fault(folder, f"not used by any game: {names}", fix))
    return found
