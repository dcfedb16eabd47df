"""Running the real pipeline in a study of its own."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

from stages import layout
from stages.tools.study import make_study
from stages.tools.sweep.overrides import overridden


def prepare_study(
    study: Path, corpus: Path | None, preset: str, settings: Mapping[str, object]
) -> None:
    """A study that exists is kept, so that a benchmark resumes."""
    if not study.exists():
        make_study(study, corpus, preset)
    params = study / layout.PARAMS
    text = overridden(params.read_text(encoding="utf-8"), settings).text
    params.write_text(text, encoding="utf-8")


def repro(study: Path, *stages: str) -> None:
    subprocess.run(["dvc", "repro", *stages], cwd=study, check=True)
