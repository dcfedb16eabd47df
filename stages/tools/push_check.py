"""What `dvc push` and `git push` would send that shows, sounds like or names a person."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from textwrap import indent
from typing import Literal

from dvc.exceptions import DvcException
from dvc.repo import Repo
from tabulate import tabulate

from pipeline.base.errors import refuse
from pipeline.corpus.folders import TRANSCRIPT_SUFFIXES, video_game
from stages import layout
from stages.tools.git import Git
from stages.tools.study import RELEASED

Holds = Literal["faces or voices", "names"]
FACES: Holds = "faces or voices"
NAMES: Holds = "names"

_WORDS = "players' names are replaced; other people's, and nicknames with no alias, stay"
_OUTPUTS_WITH_NAMES = {
    layout.SCAN: "the rosters and aliases",
    layout.SPEECH: "transcripts, with every name that was said",
    layout.PLAYERS: "the rosters",
    layout.TRANSCRIPTS: _WORDS,
    layout.SAMPLES: _WORDS,
    layout.IDENTITIES: "names over skeletons",
    layout.EVALUATION: "names, with lines of the transcripts",
    layout.REPORT: "names, with lines of the transcripts",
    layout.MODEL: "no roster, but a language model can memorise its training text",
}
_RECORDINGS = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".wmv"),
    *(".wav", ".mp3", ".m4a", ".flac", ".ogg", ".opus", ".aac"),
)
_PICTURES = (".jpg", ".jpeg", ".png", ".webp", ".gif")
_DOCUMENTS = (*TRANSCRIPT_SUFFIXES, ".html", ".parquet", ".graphml", ".svg", ".pdf")
_OF_WHOM = (*RELEASED, "whom.json", ".dvc", "docs", "tests", "benchmarks", layout.DEMO)


@dataclass(frozen=True, order=True)
class Sent:
    holds: Holds
    command: str
    place: str  # a file, or a folder of such files
    what: str


def personal_files(study: Path) -> Counter[Sent]:
    """How many files are at each place. They are judged by their names, and not opened."""
    if not all((study / name).exists() for name in (".git", ".dvc", "dvc.yaml")):
        raise refuse(study, "this is not a study", "Run this in a folder from `whom init`.")
    found: Counter[Sent] = Counter()
    for command, files in (("dvc push", _in_dvc(study)), ("git push", _in_git(study))):
        for file in files:
            if sent := _judge(Path(file), command):
                found[sent] += 1
    return found


def as_text(found: Counter[Sent]) -> str:
    lines = []
    for holds in (FACES, NAMES):
        rows = [
            (sent.command, sent.place, f"{found[sent]} file(s)", sent.what)
            for sent in sorted(found)
            if sent.holds == holds
        ]
        table = tabulate(rows, tablefmt="plain", disable_numparse=True) if rows else "none"
        lines += [f"{holds.capitalize()}:", indent(table, "  ")]
    return "\n".join([*lines, "Games' names are in nearly every file."])


def _in_dvc(study: Path) -> Iterator[str]:
    """As dvc.lock and the .dvc files list them, which is what a push goes by."""
    try:
        with Repo(str(study)) as repo:
            for output in repo.index.outs:
                if not (output.use_cache and output.can_push and output.hash_info):
                    continue
                path = PurePosixPath(Path(output.fs_path).relative_to(repo.root_dir).as_posix())
                if not output.hash_info.isdir:
                    yield str(path)
                elif listing := output.get_obj():
                    yield from (str(path.joinpath(*key)) for key, _, _ in listing)
    except DvcException as error:
        raise refuse("dvc", f"it failed: {error}", "Mend that, and try again.") from None


def _in_git(study: Path) -> set[str]:
    """What `git add --all` would take, and what any commit that is not yet pushed holds."""
    git = Git(study)
    now = git.names("ls-files", "--cached", "--others", "--exclude-standard")
    unpushed = ("--format=", "--name-only", "--no-renames", "--diff-filter=AM", "--branches")
    return {*now, *git.names("log", *unpushed, "--not", "--remotes")}


def _judge(file: Path, command: str) -> Sent | None:
    if any(file.is_relative_to(place) for place in _OF_WHOM):
        return None
    suffix = file.suffix.lower()
    place = f"{file.parent.as_posix()}/" if len(file.parts) > 1 else file.name
    is_output = file.parts[0] in (layout.WORK.name, layout.RESULTS.name)
    if suffix in _RECORDINGS or (file.parent.name == "videos" and _is_video(file)):
        return Sent(FACES, command, place, "recordings")
    # The stages' own .png files are plots and drawings.
    if suffix in _PICTURES and not (is_output and suffix == ".png"):
        return Sent(FACES, command, place, "frames of the videos" if is_output else "pictures")
    for output, what in _OUTPUTS_WITH_NAMES.items():
        if file.is_relative_to(output):
            return Sent(NAMES, command, output.as_posix(), what)
    if not is_output and suffix in _DOCUMENTS and file.parent.name != "poses":
        return Sent(NAMES, command, place, "your own tables, transcripts or pages")
    return None


def _is_video(file: Path) -> bool:
    """In a corpus's videos/, any container counts. DVC's own files there are none."""
    return file.suffix not in ("", ".dvc") and video_game(file) is not None
