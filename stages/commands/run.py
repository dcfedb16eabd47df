"""`python -m stages run STAGE`: how dvc.yaml calls a stage."""

import gc
import importlib
from typing import Annotated

import typer

# A short stage is mostly imports, which make many objects and no garbage.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def register(app: typer.Typer) -> None:
    @app.command(hidden=True)
    def run(stage: str, task: Annotated[str | None, typer.Argument()] = None) -> None:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        from stages.params import load_params

        params = load_params()
        importlib.import_module(f"stages.{stage}").run(params, *([task] if task else []))
        gc.freeze()  # or the exit searches every module for garbage
