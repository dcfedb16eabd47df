"""Making a study: a folder with its own git, DVC, params and copy of the code."""

import json
import re
import shutil
from pathlib import Path

from models.core.folders import READY
from pipeline.base.code import CODE_ROOT, PACKAGES, write_origin
from pipeline.base.errors import refuse
from pipeline.base.files import check_unused, new_folder
from pipeline.base.machine import LOCAL
from pipeline.base.yaml import render_yaml
from pipeline.corpus.read import read_corpus
from pipeline.corpus.scan.ledger import LEDGER
from stages import layout
from stages.tools.git import Git

# What a study takes from a release, and `whom upgrade` replaces. The rest is the user's.
RELEASED = (
    *(*PACKAGES, "presets", "dvc.yaml", "requirements.txt", "requirements-speech.txt"),
    *(".gitignore", ".gitattributes", ".dvcignore"),
)
FIRST_COMMIT = "Start a whom study"
README = Path(__file__).with_name("study_readme.md")

# A wheel carries the files of the checkout's root here: see pyproject.toml.
_IN_WHEEL = CODE_ROOT / "stages" / "_study"
_FILES = _IN_WHEEL if _IN_WHEEL.is_dir() else CODE_ROOT


def preset_path(name: str) -> Path:
    presets = {path.stem: path for path in sorted((_FILES / "presets").glob("*.yaml"))}
    if name not in presets:
        raise refuse("--preset", f"there is no preset {name!r}", f"Choose {', '.join(presets)}.")
    return presets[name]


def make_study(folder: Path, corpus: Path | None, preset: str) -> None:
    params = preset_path(preset).read_text(encoding="utf-8")
    check_unused(folder)
    local = {}
    if corpus is not None:
        read_corpus(corpus)
        # params.yaml gets a name that holds in every clone, and local.yaml this machine's place.
        name = f"corpora/{corpus.resolve().name}"
        local = {"corpora": {name: str(corpus.resolve())}}
        line = f"corpus: {json.dumps(name, ensure_ascii=False)}"
        params = re.sub(r"^corpus:.*$", lambda _: line, params, count=1, flags=re.MULTILINE)
    _write_study(folder, params, local)


def write_release(folder: Path) -> None:
    """The running whom's files as a study has them, with whom.json."""
    folder.mkdir(parents=True, exist_ok=True)
    # The ready model stays with the installed whom, or every study's git would hold its weights.
    unwanted = shutil.ignore_patterns("__pycache__", ".DS_Store", _IN_WHEEL.name, READY)
    for name in RELEASED:
        source = (CODE_ROOT if name in PACKAGES else _FILES) / name
        if source.is_dir():
            # Without the modes of an install that is read-only.
            shutil.copytree(source, folder / name, ignore=unwanted, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(source, folder / name)
    write_origin(folder)


def _write_study(folder: Path, params: str, local: dict) -> None:
    with new_folder(folder) as study:
        git = Git(study)
        write_release(study)
        shutil.copyfile(README, study / "README.md")
        (study / layout.PARAMS).write_text(params, encoding="utf-8")
        (study / LEDGER).touch()  # tracked from the start, so that `git commit --all` takes it
        if local:
            (study / LOCAL).write_text(render_yaml(local), encoding="utf-8")
        (study / ".dvc").mkdir()
        for name in ("config", ".gitignore"):
            shutil.copyfile(_FILES / ".dvc" / name, study / ".dvc" / name)
        git("init", "--quiet")
        git("add", "--all")
        # DVC's experiments need a first commit.
        git.able_to_commit("whom init")("commit", "--quiet", "--message", FIRST_COMMIT)
