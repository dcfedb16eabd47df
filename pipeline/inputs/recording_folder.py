"""The recordings in a folder: the games of a corpus, or each meeting of a plain folder once.

A plain folder is read with its subfolders. If it has no transcript, its sound and video are read.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.base.errors import Fault, muted, notice, refuse, shell_line
from pipeline.base.files import os_fault
from pipeline.base.text.faults import collecting
from pipeline.corpus.folders import is_recording, sound_game, transcript_game
from pipeline.corpus.read import is_corpus, read_sound_part
from pipeline.inputs.recording import Details, Recording, read_recording
from pipeline.inputs.recording_corpus import game_recording, speech_of
from pipeline.inputs.visual import StudyWork
from pipeline.talk.transcripts.copies import Sketch, group_copies, meeting_name
from pipeline.talk.transcripts.read import is_meeting_chat
from pipeline.talk.transcripts.types import has_times

# How the tables that whom writes for a whole folder begin.
_OWN_TABLES = tuple(
    f"{mark}game{gap}{second}{gap}".encode()
    for mark in ("", "\ufeff")
    for gap in ",\t"
    for second in ("line", "task")
)
_NETWORKS_MARK = "whom-networks.json"
_ZOOM_MICROPHONES = "Audio Record"  # a folder with the same meeting's sound, person by person


def read_folder(
    folder: Path,
    details: Details,
    faults: list[Fault],
    leave_out: Path | None = None,
    study: StudyWork | None = None,
) -> list[Recording]:
    """Those that can be read. What is wrong with the others is added to `faults`."""
    recordings = []
    if is_corpus(folder):
        check_no_details(folder, details)
        corpus = read_sound_part(folder, faults, speech_of(study).hashes)
        for game in corpus.games:
            with setting_aside(faults, game.name):
                recordings.append(game_recording(corpus, game, study))
        return recordings
    if details.video or details.poses or details.pose_fps or details.anchors or details.offset:
        fix = "Give one transcript, or make the folder a corpus, which has each game's own."
        raise refuse(folder, "a video, poses, anchors or an offset describe one recording", fix)
    by_path = {}
    for path in _talks_in(folder, details, leave_out, faults):
        with setting_aside(faults, str(path)):
            by_path[path] = read_recording(path, details, _game_name(path.with_suffix(""), folder))
    kept = _one_copy_each(by_path)
    names = Counter(by_path[path].game.name for path in kept)
    with muted():  # Different talks of one name keep their suffixes, and so are read again.
        for path in (path for path in kept if names[by_path[path].game.name] > 1):
            recordings.append(read_recording(path, details, _game_name(path, folder)))
    return [by_path[path] for path in kept if names[by_path[path].game.name] == 1] + recordings


@contextmanager
def setting_aside(faults: list[Fault], game: str) -> Iterator[None]:
    """Add the block's faults to `faults`, so that one bad recording does not stop the rest."""
    try:
        with collecting(faults):
            yield
    except OSError as error:
        faults.append(os_fault(error, game))


def check_no_details(corpus: Path, details: Details) -> None:
    if details != Details():
        fix = "Leave out the options that describe a recording, or give the game's transcript."
        raise refuse(corpus, "a corpus has its own videos, rosters, anchors and offsets", fix)


def transcripts_in(folder: Path, details: Details, leave_out: Path | None = None) -> list[Path]:
    """Empty for a corpus."""
    others = [path.resolve() for path in (details.aliases, leave_out) if path]
    return [
        path
        for path in (() if is_corpus(folder) else _files_in(folder))
        if transcript_game(path) and path.resolve() not in others
        if not _is_own_table(path) and not is_meeting_chat(path)
    ]


def _talks_in(
    folder: Path, details: Details, leave_out: Path | None, faults: list[Fault]
) -> list[Path]:
    """The transcripts or, if there are none, one recording of each meeting."""
    files, talks = list(_files_in(folder)), transcripts_in(folder, details, leave_out)
    meetings = defaultdict(list)
    for path in filter(is_recording, files):
        meetings[path.parent, meeting_name(path.name)].append(path)
    heard = {
        key: min(paths, key=lambda path: bool(sound_game(path))) for key, paths in meetings.items()
    }
    written = {(path.parent, meeting_name(path.name)) for path in talks}
    # A transcript in another subfolder is a recording's too, unless several have that name.
    counts = Counter(name for _, name in heard)
    elsewhere = {name for _, name in written if counts[name] == 1}
    for (parent, name), path in heard.items() if talks else ():
        if (parent, name) not in written and name not in elsewhere:
            command = shell_line("whom transcribe", path, "-o", path.with_suffix(".vtt"))
            fix = f"Give its transcript the same name, move it out of the folder, or run: {command}"
            faults.append(Fault(path, "this recording has no transcript of its name", fix))
    if not (talks := talks or list(heard.values())):
        fix = "Name a corpus, or a folder that holds transcripts, sound or video."
        raise refuse(folder, "this folder has no transcript and no games.csv", fix)
    if others := sorted(str(path.relative_to(folder)) for path in set(files) - set(talks)):
        more = f" and {len(others) - 5} more" if others[5:] else ""
        notice(f"{folder}: not read: {', '.join(others[:5])}{more}")
    return talks


def _one_copy_each(recordings: dict[Path, Recording]) -> list[Path]:
    """Of several copies of a meeting, the one with the most labels, or else with the best times."""

    def worth(path: Path) -> tuple[int, bool, bool]:
        lines = recordings[path].lines
        labels = sum(bool(line.addressee) + len(line.referents) for line in lines)
        return labels, has_times(lines), lines[0].end is not None

    paths, kept = list(recordings), []
    sketches = [Sketch.of(each.game.name, each.lines) for each in recordings.values()]
    for places in group_copies(sketches):
        best, *others = sorted((paths[place] for place in places), key=worth, reverse=True)
        kept.append(best)
        for other in others:
            notice(f"{other} is the same meeting as {best}, which is the one that is answered.")
    return kept


def _game_name(path: Path, folder: Path) -> str:
    return "-".join(path.relative_to(folder).parts)


def _files_in(folder: Path, above: Collection[Path] = ()) -> Iterator[Path]:
    """`above` are the folders that hold this one, to which a link could lead back."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__")) or path.name == _ZOOM_MICROPHONES:
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in above and not (path / _NETWORKS_MARK).exists():
            yield from _files_in(path, [*above, folder.resolve()])


def _is_own_table(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(16).startswith(_OWN_TABLES)
    except OSError:
        return False  # reading it as a transcript will say what is wrong
