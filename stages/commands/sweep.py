"""`whom sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from stages.commands import Overwrite


def sweep(
    name: Annotated[
        str,
        typer.Argument(
            help="compare-sti, compare-pcr, compare-mpp, gaze, context, permutation, "
            "correction, transfer, context-length, window-length or crops; "
            "the paper's number, like table5 or appendix-c; or a .yaml file of rows."
        ),
    ],
    seeds: Annotated[int, typer.Option(min=1, help="How many, counting from train.seed.")] = 3,
    task: Annotated[
        list[str] | None, typer.Option(help="Only sti, pcr or mpp. May be repeated.")
    ] = None,
    test_corpus: Annotated[
        Path | None, typer.Option(help="Score on this corpus's test games instead.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Run one of the paper's tables, or your own, as DVC experiments."""
    from pipeline.base.errors import refuse
    from stages.tools.sweep.experiments import Experiments
    from stages.tools.sweep.read import find_sweep
    from stages.tools.sweep.run import run_sweep

    chosen = find_sweep(name)
    with Experiments(chosen.name) as runner:
        table, failed = run_sweep(
            chosen,
            runner,
            seeds=seeds,
            tasks=task or (),
            test_corpus=test_corpus,
            overwrite=overwrite,
        )
    print(table, end="")
    if failed:
        cause = f"{len(failed)} run(s) failed ({'; '.join(failed)})"
        raise refuse(name, cause, "Mend the cause and run this again; the others are kept.")
