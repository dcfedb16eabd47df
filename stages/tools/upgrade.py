"""Bringing a study to the installed whom, in one commit that git can undo."""

import shutil
from pathlib import Path

from dvc.config import Config

from pipeline.base.code import CODE_ROOT, PACKAGES, text_hash
from pipeline.base.errors import notice, refuse, warn
from pipeline.base.files import write_text
from pipeline.base.version import VERSION
from pipeline.base.yaml import parse_yaml, render_yaml
from pipeline.corpus.scan.ledger import LEDGER, OLD_LIST
from stages import layout
from stages.params import load_params
from stages.tools.git import Git
from stages.tools.params_text import with_new_keys
from stages.tools.release import RECORD, Release, read_release
from stages.tools.study import (
    FIRST_COMMIT,
    RECORDED,
    preset_path,
    settings_files,
    this_release,
)

_PIPELINE, _LOCK, _README = Path("dvc.yaml"), Path("dvc.lock"), Path("README.md")
_COPY = (*PACKAGES, "requirements.txt", "requirements-speech.txt")
# git's names for pipeline/, models/ and stages/ in release 0.1.0, which wrote no whom.json.
_TREES_OF_0_1 = [
    "c19cb2e3e27639bde7738ffa2f275f5be687225d",
    "afb5c54e2945745ef8209f51cad4682ceed507c1",
    "cc044e6bf87bab2a896d1ff581259e19705ebf5c",
]
_README_OF_0_2 = "416aa94c09f79579"
_FACES = (
    "whom 0.1 kept frames of your videos, with names, in results/identities, and `dvc push` sent "
    "them. They are no longer sent, but what was pushed is still on the remote: see CHANGELOG.md."
)


def upgrade_study() -> str:
    """Upgrade the study in the working folder, and say what was done."""
    git = Git(Path.cwd())
    _check_study(git)
    recorded = read_release()
    if recorded == this_release() and _PIPELINE.exists():
        return f"This study has whom {VERSION} already."
    old = recorded or _first_release(git)
    if edited := _edited_files(old):
        listed = ", ".join(edited[:5]) + (f" and {len(edited) - 5} more" if edited[5:] else "")
        return (
            f"Nothing was changed, since this study has edits of its own: {listed}. It runs as "
            f"before, with whom {old.whom}.\nTo upgrade it, move your work to additions/ or to a "
            "dvc.yaml in a sub-folder (see docs/extending.md), delete the edited files, and run "
            "`whom upgrade` again."
        )
    load_params()
    git = git.able_to_commit("whom upgrade")
    before = _save_changes(git)
    _drop_copy(old)
    if recorded is None:
        _stop_pushing_faces()
    git("add", "--force", "--", *_write_files(old))
    git("commit", "--quiet", "--all", "--message", f"Upgrade to whom {VERSION}")
    if recorded is None:
        warn(_FACES)
    return (
        f"Upgraded to whom {VERSION}; `git reset --hard {before[:12]}` undoes the upgrade.\n"
        "Now run `dvc repro`. It keeps the poses, and trains the models again."
    )


def _check_study(git: Git) -> None:
    study = Path.cwd()
    if not all(Path(name).exists() for name in (".git", ".dvc", layout.PARAMS)):
        raise refuse(study, "this is not a study", "Run this in a folder from `whom init`.")
    if study.samefile(CODE_ROOT):
        raise refuse(study, "this is the code that is running", "In a clone of whom, `git pull`.")
    if unmerged := git.names("diff", "--name-only", "--diff-filter=U"):
        fix = "Merge it by hand, then `git add` it and `git commit`."
        raise refuse(unmerged[0], "a merge of this file is unfinished", fix)


def _first_release(git: Git) -> Release:
    """What whom 0.1 would have recorded: the files that are still as in the first commit."""
    first = git("log", "-1", "--format=%H", "--max-parents=0", f"--grep=^{FIRST_COMMIT}$")
    trees = git.attempt("rev-parse", *(f"{first}:{name}" for name in PACKAGES)).stdout.split()
    names = set()
    if first and trees == _TREES_OF_0_1:
        names = set(git.names("ls-tree", "-r", "--name-only", first, *_COPY, _PIPELINE))
        names -= set(git.names("diff", "--name-only", "--no-renames", first))
    return Release(version=1, whom="0.1.0", files={name: text_hash(Path(name)) for name in names})


def _edited_files(old: Release) -> list[str]:
    """Those that the upgrade would have to replace. A deleted file is no obstacle."""
    files = [file for name in PACKAGES for file in Path(name).rglob("*.py")]
    files = sorted({*files, *_copied_files(old, PACKAGES)}) if old.is_copied else []
    if _is_replaced(_PIPELINE, old):
        files.append(_PIPELINE)
    return [file.as_posix() for file in files if old.is_edited(file)]


def _is_replaced(file: Path, old: Release) -> bool:
    return not file.exists() or old.files.get(file.name) != this_release().files[file.name]


def _copied_files(old: Release, places: tuple[str, ...]) -> list[Path]:
    return [Path(name) for name in old.files if name.partition("/")[0] in places]


def _save_changes(git: Git) -> str:
    """Commit what the upgrade could touch, so that git can bring it back. Gives that commit."""
    git("add", "--update")
    if new := git.names("ls-files", "--others", "--exclude-standard", _LOCK, OLD_LIST, LEDGER):
        git("add", "--", *new)
    if git.attempt("diff", "--cached", "--quiet").returncode:
        git("commit", "--quiet", "--message", "Save the study before upgrading whom")
        notice("Your uncommitted changes were committed first.")
    return git("rev-parse", "HEAD")


def _drop_copy(old: Release) -> None:
    """Files of the user's in those folders, such as weights in models/, stay."""
    for file in _copied_files(old, _COPY):
        if ".." not in file.parts and not old.is_edited(file):
            file.unlink(missing_ok=True)
    for package in filter(Path.is_dir, map(Path, PACKAGES if old.is_copied else ())):
        for cache in list(package.rglob("__pycache__")):
            shutil.rmtree(cache)
        for folder in sorted((package, *package.rglob("*")), reverse=True):
            if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
                folder.rmdir()


def _stop_pushing_faces() -> None:
    """`dvc push` sends what dvc.lock lists, and whom 0.1 listed contact sheets with faces."""
    if _LOCK.is_file():
        lock = parse_yaml(_LOCK.read_bytes(), _LOCK, "Restore it with git, or delete it.")
        if lock and lock.get("stages", {}).pop("identities", None):
            write_text(_LOCK, render_yaml(lock))


def _write_files(old: Release) -> list[str]:
    """The user's own files only gain what they lack. Gives the names of all that it may write."""
    own_readme = old.is_edited(_README) and text_hash(_README) != _README_OF_0_2
    for name, source in RECORDED.items():
        if _is_replaced(Path(name), old) and not (own_readme and name == _README.name):
            write_text(Path(name), source.read_text(encoding="utf-8"))
    settings = settings_files()
    del settings[".dvc/config"]
    with Config(".dvc").edit() as config:
        config["studio"].setdefault("offline", True)
    for name, text in settings.items():
        present = Path(name).read_text(encoding="utf-8") if Path(name).exists() else ""
        new = [f"{line}\n" for line in text.splitlines() if line not in present.splitlines()]
        write_text(Path(name), "".join([present and present.rstrip("\n") + "\n", *new]))
    text, added = with_new_keys(layout.PARAMS, preset_path("demo"))
    if added:
        write_text(layout.PARAMS, text)
        notice(f"{layout.PARAMS} has new keys, at their defaults: {', '.join(added)}.")
    this_release().write(Path())
    return [*RECORDED, *settings, str(RECORD)]
