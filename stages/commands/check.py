from pathlib import Path
from typing import Annotated

import typer


def check(
    corpus: Annotated[Path, typer.Argument(help="A folder with games.csv and transcripts/.")],
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    all_lines: Annotated[
        bool, typer.Option("--all-lines", help='Count STI lines without "you" too.')
    ] = False,
) -> None:
    """List every fault in a corpus, and count its samples."""
    from pipeline.base.errors import raise_if_any
    from pipeline.results.check import as_json, as_text, check_corpus

    findings = check_corpus(corpus, all_lines)
    if json or findings.games or findings.to_transcribe:
        typer.echo(as_json(findings) if json else as_text(findings))
    raise_if_any(findings.faults)
