"""`python -m stages run STAGE`: how dvc.yaml calls a stage."""

import gc
import importlib
from typing import Annotated

import typer


def run(stage: str, task: Annotated[str | None, typer.Argument()] = None) -> None:
    from stages.params import load_params

    params = load_params()
    importlib.import_module(f"stages.{stage}").run(params, *([task] if task else []))
    gc.freeze()  # or the exit searches every module for garbage
