"""`whom init`."""

from pathlib import Path
from typing import Annotated

import typer


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    corpus: Annotated[
        Path | None, typer.Option(help="A corpus folder. Without it, the synthetic demo.")
    ] = None,
    preset: Annotated[str, typer.Option(help="The params to start from.")] = "demo",
) -> None:
    """Make a study, ready for `dvc repro`."""
    from stages.tools.study import make_study

    make_study(folder, corpus, preset)
    print(f"Made a study in {folder}. Go there, and run `dvc repro`.")
