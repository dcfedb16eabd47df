"""`whom spot-check`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from stages.commands import Overwrite
from stages.commands.network import Aliases


def spot_check(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="With -o, what `whom predict` wrote. Without it, the checked sample, and then any "
            "files saved from `whom review --sample`."
        ),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="CSV", help="The sample to write.")
    ] = None,
    size: Annotated[
        int, typer.Option("--size", "-n", min=1, help="How many answers to draw.")
    ] = 100,
    seed: Annotated[int, typer.Option(help="Another seed draws another sample.")] = 0,
    aliases: Aliases = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Measure the accuracy on your own recordings, from a random sample.

    Draw the sample with -o, check it, and give it back without -o.
    """
    from pipeline.results.answer_files import read_answer_files
    from pipeline.results.guard import Guard
    from pipeline.results.spot_check import score_sample, summary_lines, write_sample

    if output:
        with Guard("spot-check", [*files, aliases], overwrite).writing(output):
            write_sample(output, read_answer_files(files, aliases), size, seed)
        return
    result = score_sample(files[0], read_answer_files(files[1:], aliases) if files[1:] else ())
    print(json.dumps(result, indent=2) if as_json else "\n".join(summary_lines(result)))
