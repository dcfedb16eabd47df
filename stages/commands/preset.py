"""`whom preset`."""

from typing import Annotated

import typer


def preset(
    name: Annotated[str, typer.Argument(help="Such as cpu, gpu or paper.")],
    corpus: Annotated[str | None, typer.Option(help="The value of `corpus`.")] = None,
) -> None:
    """Print a preset with every key explained, to save as params.yaml."""
    from stages.tools.study import preset_text

    print(preset_text(name, corpus), end="")
