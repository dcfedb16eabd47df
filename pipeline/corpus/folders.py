"""Finding each game's transcript, video and pose file."""

from collections.abc import Callable, Collection
from pathlib import Path

from pipeline.base.errors import Fault, warn
from pipeline.base.text.text import trimmed

TRANSCRIPT_SUFFIXES = (
    *(".txt", ".csv", ".tsv", ".vtt", ".srt", ".json", ".eaf"),
    *(".docx", ".xlsx", ".xls", ".sbv", ".textgrid", ".cha"),  # read, and not written
)
_POSE_SUFFIXES = (".json", ".json.gz")
_SOUND_SUFFIXES = (
    *(".wav", ".mp3", ".m4a", ".flac", ".opus", ".aac", ".wma", ".aif", ".aiff", ".aifc", ".amr"),
    *(".awb", ".3ga", ".caf", ".mka", ".oga", ".weba", ".m4b", ".mp2", ".ac3", ".bwf", ".w64"),
)
RECORDING_SUFFIXES = (
    *_SOUND_SUFFIXES,
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".wmv", ".flv", ".3gp"),
    *(".mts", ".m2ts", ".ts", ".mxf", ".ogg", ".ogv", ".m2t", ".vob", ".mod", ".dv", ".asf"),
    ".3g2",
)
# Any container counts as a video, so these are the things that lie beside one.
_NOT_VIDEO = (
    *TRANSCRIPT_SUFFIXES,
    *_SOUND_SUFFIXES,
    *(".jpg", ".jpeg", ".png", ".npy", ".md", ".xml", ".part"),
)
# What DVC, ELAN, editors and file managers leave behind, and cameras' thumbnails and previews.
_LITTER = (
    *(".dvc", ".pfsx", ".eaf.001", ".bak", "~", "thumbs.db", "desktop.ini"),
    *(".thm", ".lrv", ".lrf"),
)


def transcript_game(path: Path) -> str | None:
    return path.stem if path.suffix.lower() in TRANSCRIPT_SUFFIXES else None


def video_game(path: Path) -> str | None:
    return None if path.suffix.lower() in _NOT_VIDEO else path.stem


def is_recording(path: Path) -> bool:
    return path.suffix.lower() in RECORDING_SUFFIXES


def sound_game(path: Path) -> str | None:
    return path.stem if path.suffix.lower() in _SOUND_SUFFIXES else None


def pose_game(path: Path) -> str | None:
    name = path.name
    return next((name[: -len(end)] for end in _POSE_SUFFIXES if name.lower().endswith(end)), None)


def files_by_game(
    folder: Path,
    games: Collection[str],
    game_of: Callable[[Path], str | None],
    faults: list[Fault],
    passed_over: Callable[[Path], bool] = lambda _: False,
) -> dict[str, Path]:
    """Names are compared, never used as patterns or joined to a path, so any name is safe.

    Files that are `passed_over` are of another kind that this folder holds, and get no warning.
    """
    found: dict[str, Path] = {}
    strays = []
    for path in sorted(folder.iterdir()) if folder.is_dir() else []:
        if path.name.lower().endswith(_LITTER) or passed_over(path):
            continue
        game = trimmed(game_of(path) or "")
        if not game or game not in games or path.is_dir():
            if not path.name.startswith((".", "~$")):
                strays.append(path.name)
        elif not path.exists():
            cause = f"this link leads to {path.readlink()}, which was moved or deleted"
            warn(Fault(path, f"{cause}, so the file is absent", "Link to its new place."))
        elif is_recording(found.setdefault(game, path)) != is_recording(path):
            # Cameras write files of many other kinds beside a recording, under its name.
            found[game] = max(found[game], path, key=is_recording)
        elif found[game] != path:
            cause = f"{found[game].name} and {path.name} are both for one game"
            faults.append(Fault(folder, cause, "Move one of them out of this folder."))
    if strays:
        names = ", ".join(strays[:5]) + (f" and {len(strays) - 5} more" if strays[5:] else "")
        fix = "To use a file, name it after a game in games.csv, with a suffix that whom reads."
        warn(Fault(folder, f"not used by any game: {names}", fix))
    return found
