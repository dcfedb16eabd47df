"""Bringing a study to the installed whom.

One commit puts in the new release as it is, and the next puts the user's edits back on top. The
first is then the base from which the following upgrade tells what the user has edited.
"""

import shutil
import zipfile
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.version import Version

from pipeline.base.code import CODE_ROOT, ORIGIN, PACKAGES, read_origin, text_hash
from pipeline.base.errors import Fault, InputError, notice, refuse, warn
from pipeline.base.files import write_text
from pipeline.base.version import VERSION
from stages import layout
from stages.params import load_params
from stages.tools.git import Git
from stages.tools.imports import StudyCode
from stages.tools.new_keys import with_new_keys
from stages.tools.study import FIRST_COMMIT, README, RELEASED, preset_path, write_release

# git's names for pipeline/, models/ and stages/ in release 0.1.0, which wrote no whom.json.
_TREES_OF_0_1 = (
    "c19cb2e3e27639bde7738ffa2f275f5be687225d",
    "afb5c54e2945745ef8209f51cad4682ceed507c1",
    "cc044e6bf87bab2a896d1ff581259e19705ebf5c",
)
_FACES = (
    "whom 0.1 kept frames of your videos, with names, in results/identities, and `dvc push` sent "
    "them. Run `dvc repro` before the next push: it moves them to results/frames, which is never "
    "sent. What was pushed before is still on the remote: see docs/sharing.md."
)


def upgrade_study() -> str:
    """Upgrade the study in the working folder, and say what was done."""
    study = Path.cwd()
    git = Git(study)
    _check_study(study, git)
    origin = read_origin(study)
    if origin and Version(origin["whom"]) > Version(VERSION):
        cause = f"this study is from whom {origin['whom']}, and {VERSION} is installed"
        raise refuse(ORIGIN, cause, "Upgrade whom itself.")
    load_params()
    with TemporaryDirectory() as scratch:
        old, new = Path(scratch, "old"), Path(scratch, "new")
        old_names = _extract_release(git, old, has_origin=origin is not None)
        write_release(new)
        if origin and origin == read_origin(new):
            return f"This study has whom {VERSION} already."
        git = git.able_to_commit("whom upgrade")
        before = _save_changes(git)
        conflicts = _swap_release(git, before, old_names, old, new)
    _remove_emptied_folders(study)
    _complete_own_files(git, commit=not conflicts)
    if origin is None:
        warn(_FACES)
    undo = f"`git reset --hard {before[:12]}` undoes the upgrade"
    if conflicts:
        fix = f"Merge the two by hand, then `git add` it and `git commit`. Or {undo}."
        cause = "you and the new release have both changed this file"
        raise InputError(*(Fault(name, cause, fix) for name in conflicts))
    _warn_of_lost_imports(git, study)
    return (
        f"Upgraded to whom {VERSION}; {undo}.\n"
        "Now run `dvc repro`. It keeps the poses, and trains the models again."
    )


def _check_study(study: Path, git: Git) -> None:
    if not all((study / name).exists() for name in (".git", "dvc.yaml", *PACKAGES)):
        raise refuse(study, "this is not a study", "Run this in a folder from `whom init`.")
    if study.samefile(CODE_ROOT):
        fix = "In a study, run the installed `whom upgrade`. In a clone of whom, `git pull`."
        raise refuse(study, "this is the code that is running", fix)
    if unmerged := git.names("diff", "--name-only", "--diff-filter=U"):
        fix = "Merge it by hand, then `git add` it and `git commit`."
        raise refuse(unmerged[0], "a merge of this file is unfinished", fix)


def _extract_release(git: Git, folder: Path, has_origin: bool) -> set[str]:
    """Fill `folder` with the study's present release, unedited, and give its files' names."""
    if has_origin:
        commit = git("log", "-1", "--format=%H", "--", ORIGIN)
    else:
        commit = git("log", "-1", "--format=%H", "--max-parents=0", f"--grep=^{FIRST_COMMIT}$")
    if not commit:
        cause = "its history lacks the commit by `whom init`, so your edits cannot be told apart"
        fix = "Try `git fetch --unshallow`. In a clone of whom itself, `git pull`."
        raise refuse(Path.cwd(), cause, fix)
    archive = folder.with_suffix(".zip")
    present = git.names("ls-tree", "--name-only", commit, *RELEASED, ORIGIN)
    git("archive", f"--output={archive}", commit, *present)
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder)
    if (origin := read_origin(folder)) is None:
        if git("rev-parse", *(f"{commit}:{name}" for name in PACKAGES)).split() != [*_TREES_OF_0_1]:
            warn(
                f"the code in the first commit, {commit[:12]}, is not quite release 0.1.0. "
                "It is taken as unedited; git keeps it."
            )
        return _names(folder)
    # The user's own files are no part of the release. Nor are edits that were squashed into its
    # commit: with no base they come up as conflicts, and are not lost.
    for name in _names(folder) - {ORIGIN}:
        if not origin["files"].get(name, "").startswith(text_hash(folder / name)):
            (folder / name).unlink()
    return {*origin["files"], ORIGIN}


def _names(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _save_changes(git: Git) -> str:
    """Commit what the upgrade could touch, so that git can bring it back. Gives that commit."""
    git("add", "--update")
    wanted = (*RELEASED, "dvc.lock", "work/media.parquet")
    if new := git.names("ls-files", "--others", "--exclude-standard", *wanted):
        git("--literal-pathspecs", "add", "--", *new)
    if git.attempt("diff", "--cached", "--quiet").returncode:
        git("commit", "--quiet", "--message", "Save the study before upgrading whom")
        notice("Your uncommitted changes were committed first.")
    return git("rev-parse", "HEAD")


def _swap_release(git: Git, before: str, old_names: set[str], old: Path, new: Path) -> list[str]:
    """Gives the files in which the user's edits and the new release conflict."""
    replaced = old_names | _names(new)
    unedited = _commit_with(git, before, replaced, old, "The study without its edits")
    upgraded = _commit_with(git, before, replaced, new, f"Upgrade to whom {VERSION}")
    git("merge", "--quiet", "--ff-only", upgraded)
    if git.attempt("diff", "--quiet", unedited, before).returncode == 0:
        return []
    message = "Keep this study's own edits"
    edits = git("commit-tree", f"{before}^{{tree}}", "-p", unedited, "-m", message)
    attributes = old.with_name("attributes")
    write_text(attributes, ".gitignore merge=union\n.dvcignore merge=union\n")
    # A file of the user's stays where their code imports it from, though its neighbours move.
    options = ("-c", f"core.attributesFile={attributes}", "-c", "merge.directoryRenames=false")
    done = git.attempt(*options, "cherry-pick", "--keep-redundant-commits", edits)
    conflicts = git.names("diff", "--name-only", "--diff-filter=U")
    if done.returncode and not conflicts:
        git("reset", "--quiet", "--keep", before)
        cause = f"it could not put your edits back, so nothing is changed: {done.stderr.strip()}"
        raise refuse("git", cause, "Mend that, and try again.")
    return conflicts


def _commit_with(git: Git, parent: str, without: Collection[str], files: Path, message: str) -> str:
    """A commit on `parent` with `files` in place of `without`. The working folder is untouched."""
    aside = git.with_variables(GIT_INDEX_FILE=str(files.with_suffix(".index")))
    aside("read-tree", parent)
    aside("update-index", "--force-remove", "-z", "--stdin", stdin="\0".join(without))
    aside.with_variables(GIT_WORK_TREE=str(files))(
        "update-index", "--add", "-z", "--stdin", stdin="\0".join(_names(files))
    )
    return git("commit-tree", aside("write-tree"), "-p", parent, "-m", message)


def _remove_emptied_folders(study: Path) -> None:
    """git leaves a moved package's folder behind for the sake of its `__pycache__`."""
    for package in PACKAGES:
        for cache in sorted((study / package).rglob("__pycache__"), key=lambda it: -len(it.parts)):
            if [*cache.parent.iterdir()] == [cache]:
                shutil.rmtree(cache.parent)


def _complete_own_files(git: Git, commit: bool) -> None:
    """The user's files only gain what they lack: a README, and the release's new settings."""
    changed = []
    if not Path("README.md").exists():
        shutil.copyfile(README, "README.md")
        changed.append("README.md")
    text, added = with_new_keys(layout.PARAMS, preset_path("demo"))
    if added:
        write_text(layout.PARAMS, text)
        changed.append(str(layout.PARAMS))
        notice(f"{layout.PARAMS} has new keys, at their defaults: {', '.join(added)}.")
    if changed:
        git("add", "--force", *changed)
    if changed and commit:
        git("commit", "--quiet", "--message", f"Add what whom {VERSION} gives a new study")


def _warn_of_lost_imports(git: Git, study: Path) -> None:
    code = StudyCode(study)
    released = (read_origin(study) or {})["files"]
    for name in git.names("ls-files", *(f"{package}/*.py" for package in PACKAGES)):
        if (study / name).is_file() and not released.get(name, "").startswith(
            text_hash(study / name)
        ):
            for module, line in code.missing_imports(name):
                fix = "`git log --follow --stat` on the old file shows where it went."
                warn(Fault(name, f"it imports {module}, which this release has moved", fix, line))
