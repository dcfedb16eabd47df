"""`whom fetch-models`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stages.commands import Overwrite


class _Purpose(StrEnum):
    ready = "ready"
    pseudonyms = "pseudonyms"
    pose = "pose"
    speech = "speech"
    training = "training"


def fetch_models(
    folder: Annotated[Path, typer.Argument(help="A new folder, or one to add to.")],
    only: Annotated[
        list[_Purpose] | None, typer.Option(help="Only the models for this. May be repeated.")
    ] = None,
    whisper: Annotated[
        str | None, typer.Option(metavar="NAME", help="In place of openai/whisper-small.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Download every model into a folder, for a machine that is never online.

    In a study, the models that params.yaml names are fetched too.
    """
    from stages.tools.fetch_models import fetch_models as fetch

    fetch(folder, only or list(_Purpose), whisper, overwrite)
    print(f"The models are in {folder}. Name it, or a copy, as `models` in local.yaml.")
