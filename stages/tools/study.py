"""Making a study: a folder with its own git, DVC and params, which runs the installed whom."""

from pathlib import Path

from pipeline.base.code import CODE_ROOT, PACKAGES, text_hash
from pipeline.base.errors import refuse
from pipeline.base.files import check_unused, new_folder, write_text
from pipeline.base.machine import LOCAL
from pipeline.base.yaml import render_yaml
from pipeline.corpus.folders import RECORDING_SUFFIXES
from pipeline.corpus.read import read_corpus
from pipeline.corpus.scan.ledger import LEDGER
from stages import layout
from stages.params import load_params
from stages.tools.git import Git
from stages.tools.params_text import with_every_key
from stages.tools.release import Release

# What whom 0.2 and earlier copied into a study.
RELEASED = (
    *(*PACKAGES, "presets", "dvc.yaml", "requirements.txt", "requirements-speech.txt"),
    *(".gitignore", ".dvcignore"),
)
FIRST_COMMIT = "Start a whom study"

# A wheel carries the files of the checkout's root here: see pyproject.toml.
_IN_WHEEL = CODE_ROOT / "stages" / "_study"
_FILES = _IN_WHEEL if _IN_WHEEL.is_dir() else CODE_ROOT
# An upgrade replaces these, unless they were edited.
RECORDED = {
    "dvc.yaml": _FILES / "dvc.yaml",
    "README.md": Path(__file__).with_name("study_readme.md"),
}
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".heic", ".heif", ".webp", ".gif")


def preset_path(name: str) -> Path:
    presets = {path.stem: path for path in sorted((_FILES / "presets").glob("*.yaml"))}
    if name not in presets:
        raise refuse("--preset", f"there is no preset {name!r}", f"Choose {', '.join(presets)}.")
    return presets[name]


def preset_text(name: str, corpus: str | None = None) -> str:
    """The preset as a params.yaml that has every key, each with its comment."""
    path = preset_path(name)
    params = load_params(path).model_copy(update={"corpus": corpus} if corpus else {})
    title = path.read_text(encoding="utf-8").partition("\n")[0]
    return f"{title}\n{with_every_key(params, preset_path('demo'))}"


def make_study(folder: Path, corpus: Path | None, preset: str) -> None:
    # params.yaml gets a name that holds in every clone, and local.yaml this machine's place.
    name = f"corpora/{corpus.resolve().name}" if corpus else None
    params = preset_text(preset, name)
    check_unused(folder)
    if corpus:
        read_corpus(corpus)
    with new_folder(folder) as study:
        git = Git(study)
        write_text(study / layout.PARAMS, params)
        if corpus:
            write_text(study / LOCAL, render_yaml({"corpora": {name: str(corpus.resolve())}}))
        for file, source in RECORDED.items():
            write_text(study / file, source.read_text(encoding="utf-8"))
        for file, text in settings_files().items():
            write_text(study / file, text)
        this_release().write(study)
        git("init", "--quiet")
        git("add", "--all")
        # DVC's experiments need a first commit.
        git.able_to_commit("whom init")("commit", "--quiet", "--message", FIRST_COMMIT)


def this_release() -> Release:
    return Release(files={file: text_hash(source) for file, source in RECORDED.items()})


def settings_files() -> dict[str, str]:
    """The texts of the files that set up git and DVC, to which users add lines of their own."""
    names = (".gitignore", ".gitattributes", ".dvcignore", ".dvc/config", ".dvc/.gitignore")
    texts = {name: (_FILES / name).read_text(encoding="utf-8") for name in names}
    for suffix in (*RECORDING_SUFFIXES, *_PICTURE_SUFFIXES):
        texts[".gitignore"] += f"*{suffix}\n*{suffix.upper()}\n"
    # It is tracked from the start, so that `git commit --all` takes the lines that `scan` adds.
    return texts | {str(LEDGER): ""}
