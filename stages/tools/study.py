"""Making a study: a folder with its own git, DVC, params and copy of the code."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from pipeline.base.code import write_origin
from pipeline.base.errors import refuse, warn
from pipeline.base.files import atomic_folder
from pipeline.corpus.read import read_corpus
from stages import layout

_CODE = Path(__file__).resolve().parents[2]
_PACKAGES = ("pipeline", "models", "stages")
# A wheel carries the files of the checkout's root here: see pyproject.toml.
_IN_WHEEL = _CODE / "stages" / "_study"
_FILES = _IN_WHEEL if _IN_WHEEL.is_dir() else _CODE
_COPIED = ("dvc.yaml", "requirements.txt", ".gitignore", ".dvcignore")


def preset_path(name: str) -> Path:
    presets = {path.stem: path for path in sorted((_FILES / "presets").glob("*.yaml"))}
    if name not in presets:
        raise refuse("--preset", f"there is no preset {name!r}", f"Choose {', '.join(presets)}.")
    return presets[name]


def make_study(folder: Path, corpus: Path | None, preset: str) -> None:
    params = preset_path(preset).read_text(encoding="utf-8")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise refuse(folder, "this exists, and is not an empty folder", "Name a new folder.")
    if not shutil.which("git"):
        raise refuse("git", "it is not on the PATH, and DVC needs it", "Install git.")
    if corpus is not None:
        read_corpus(corpus)
        # Absolute, because DVC's experiments run in another folder.
        line = f"corpus: {json.dumps(str(corpus.resolve()), ensure_ascii=False)}"
        params = re.sub(r"^corpus:.*$", lambda _: line, params, count=1, flags=re.MULTILINE)
    if folder.exists():
        # Filled in place, since a shell may be standing in it.
        staged = folder / ".whom-init"
        _write_study(staged, params)
        for entry in staged.iterdir():
            entry.rename(folder / entry.name)
        staged.rmdir()
    else:
        _write_study(folder, params)


def _write_study(folder: Path, params: str) -> None:
    with atomic_folder(folder) as study:
        unwanted = shutil.ignore_patterns("__pycache__", _IN_WHEEL.name)
        for source in (*(_CODE / name for name in _PACKAGES), _FILES / "presets"):
            shutil.copytree(source, study / source.name, ignore=unwanted)
        for name in _COPIED:
            shutil.copyfile(_FILES / name, study / name)
        (study / layout.PARAMS).write_text(params, encoding="utf-8")
        (study / ".dvc").mkdir()
        for name in ("config", ".gitignore"):
            shutil.copyfile(_FILES / ".dvc" / name, study / ".dvc" / name)
        write_origin(study)
        _commit_everything(study)


def _commit_everything(study: Path) -> None:
    """DVC's experiments need a first commit."""
    _git(study, "init", "--quiet")
    _git(study, "add", "--all")
    identity = []
    if subprocess.run(
        ["git", "var", "GIT_AUTHOR_IDENT"], cwd=study, capture_output=True
    ).returncode:
        warn("git has no user.name and user.email, so the first commit is by `whom init`.")
        identity = ["-c", "user.name=whom init", "-c", "user.email=whom@localhost"]
    _git(study, *identity, "commit", "--quiet", "--message", "Start a whom study")


def _git(study: Path, *arguments: str) -> None:
    done = subprocess.run(["git", *arguments], cwd=study, capture_output=True, text=True)
    if done.returncode:
        raise refuse("git", f"it failed: {done.stderr.strip()}", "Mend that, and try again.")
