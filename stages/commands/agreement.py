from pathlib import Path
from typing import Annotated

import typer


def agreement(
    copies: Annotated[
        list[Path],
        typer.Argument(help="One per annotator: transcripts, folders of them, or corpora."),
    ],
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Krippendorff's alpha over labelled copies, and the lines where they disagree."""
    from pipeline.results.agreement import as_json, as_text, measure_agreement

    results = measure_agreement(copies)
    typer.echo(as_json(results) if json else as_text(results, copies))
