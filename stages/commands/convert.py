from pathlib import Path
from typing import Annotated

import typer

from stages.commands import Columns, Overwrite


def convert(
    file: Annotated[
        Path,
        typer.Argument(help="Text, Word, a table, subtitles, JSON, ELAN, TextGrid or CHAT."),
    ],
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="The file to write; its suffix sets the format. "
            "FOLDER/ takes each game of a table with a `game` column, or each sheet.",
        ),
    ] = None,
    columns: Columns = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert a transcript, with its labels. Without -o, print it as CSV."""
    from pipeline.corpus.columns import parse_columns
    from pipeline.results.conversion import convert_games
    from pipeline.results.guard import Guard
    from pipeline.talk.transcripts.formats.sheet import render_brief
    from pipeline.talk.transcripts.read import read_transcript
    from pipeline.talk.transcripts.write import write_transcript

    named = parse_columns(columns)
    if output is None:
        typer.echo(render_brief(read_transcript(file, named)).encode(), nl=False)
    elif output.endswith(("/", "\\")) or Path(output).resolve().is_dir():
        convert_games(file, Path(output), overwrite, named)
    else:
        with Guard("convert", [file], overwrite).writing(Path(output)):
            write_transcript(Path(output), read_transcript(file, named))
