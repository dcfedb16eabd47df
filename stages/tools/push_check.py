"""What `dvc push` and `git push` would send that shows, sounds like or names a person."""

import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from textwrap import indent
from typing import Literal

from dvc.exceptions import DvcException
from dvc.repo import Repo
from tabulate import tabulate

from pipeline.base.errors import refuse
from pipeline.corpus.folders import TRANSCRIPT_SUFFIXES, is_recording
from stages import layout
from stages.tools.git import Git
from stages.tools.media_content import Media, media_in
from stages.tools.study import RELEASED

Holds = Literal["faces or voices", "names"]
FACES: Holds = "faces or voices"
NAMES: Holds = "names"
KEY = "the key to the pseudonyms"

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
_DOCUMENTS = (*TRANSCRIPT_SUFFIXES, ".html", ".parquet", ".graphml", ".svg", ".pdf")
_OF_WHOM = (*RELEASED, "whom.json", ".dvc", "docs", "tests", "benchmarks")
# In a checkout of whom itself, these show synthetic people.
_SYNTHETIC_IN_CHECKOUT = ("docs/images", "tests/stored")

# A file's path in the study, and where its content can be read just now.
_Files = Iterator[tuple[str, Path]]


@dataclass(frozen=True, order=True)
class Sent:
    holds: Holds
    command: str
    place: str  # a file, or a folder of such files
    what: str


def personal_files(study: Path) -> Counter[Sent]:
    """How many files are at each place."""
    if not all((study / name).exists() for name in (".git", ".dvc", "dvc.yaml")):
        raise refuse(study, "this is not a study", "Run this in a folder from `whom init`.")
    synthetic = (layout.DEMO, *(_SYNTHETIC_IN_CHECKOUT if (study / "whom.py").exists() else ()))
    found = {
        (name, _judge(Path(name), content, command))
        for command, files in (("dvc push", _in_dvc(study)), ("git push", _in_git(study)))
        for name, content in files
        if not any(map(Path(name).is_relative_to, synthetic))
    }
    return Counter(sent for _, sent in found if sent)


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


def _in_dvc(study: Path) -> _Files:
    """As dvc.lock and the .dvc files list them, which is what a push goes by."""
    try:
        with Repo(str(study)) as repo:
            for output in repo.index.outs:
                if not (output.use_cache and output.can_push and output.hash_info):
                    continue
                path = PurePosixPath(Path(output.fs_path).relative_to(repo.root_dir).as_posix())
                cached = output.cache.oid_to_path
                if not output.hash_info.isdir:
                    yield str(path), Path(cached(output.hash_info.value))
                elif listing := output.get_obj():
                    for key, _, hashed in listing:
                        yield str(path.joinpath(*key)), Path(cached(hashed.value))
    except DvcException as error:
        raise refuse("dvc", f"it failed: {error}", "Fix that, and try again.") from None


def _in_git(study: Path) -> _Files:
    """What `git add --all` would take, and what any commit that is not yet pushed holds."""
    git = Git(study)
    for name in git.names("ls-files", "--cached", "--others", "--exclude-standard"):
        if (study / name).is_file() and not (study / name).is_symlink():
            yield name, study / name
    # Each change is a line that ends with the new content's id and a status, and then a name.
    changes = ("--raw", "--no-abbrev", "--no-renames", "--diff-filter=AMT")
    unpushed = ("--format=", "-m", "--branches", "HEAD", "--not", "--remotes")
    fields = git.names("diff", "--cached", *changes) + git.names("log", *changes, *unpushed)
    blobs = {(name, line.split()[-2]) for line, name in zip(fields[::2], fields[1::2], strict=True)}
    with TemporaryDirectory() as scratch:
        for name, blob in blobs:
            with (copy := Path(scratch, "blob")).open("wb") as file:
                command = ["git", "cat-file", "blob", blob]
                subprocess.run(command, cwd=study, stdout=file, stderr=subprocess.DEVNULL)
            yield name, copy


def _judge(file: Path, content: Path, command: str) -> Sent | None:
    place = f"{file.parent.as_posix()}/" if len(file.parts) > 1 else file.name
    is_output = file.parts[0] in (layout.WORK.name, layout.RESULTS.name)
    head, media = _read(content)
    # Where the content is somewhere else, as with Git LFS, the name is all that there is.
    is_elsewhere = head is None or head.startswith(b"version https://git-lfs")
    if "recordings" in media or (is_elsewhere and is_recording(file)):
        return Sent(FACES, command, place, "recordings")
    # The stages' own PNG files are plots and drawings.
    if media - ({"PNG pictures"} if is_output else set()):
        return Sent(FACES, command, place, "frames of the videos" if is_output else "pictures")
    if head and b"game_pseudonym" in head.partition(b"\n")[0]:
        return Sent(NAMES, command, file.as_posix(), KEY)
    for output, what in _OUTPUTS_WITH_NAMES.items():
        if file.is_relative_to(output):
            return Sent(NAMES, command, output.as_posix(), what)
    is_own = not (is_output or any(map(file.is_relative_to, _OF_WHOM)))
    if is_own and file.suffix.lower() in _DOCUMENTS and file.parent.name != "poses":
        return Sent(NAMES, command, place, "your own tables, transcripts or pages")
    return None


def _read(content: Path) -> tuple[bytes | None, set[Media]]:
    """How a file starts, or None if it is not on this machine; and what it shows."""
    if not content.is_file():
        return None, set()
    with content.open("rb") as file:
        head = file.read(1024)
        file.seek(0)
        return head, media_in(file)
