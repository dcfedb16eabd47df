from pathlib import Path
from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    @app.command()
    def convert(
        file: Annotated[
            Path, typer.Argument(help="A .txt .csv .tsv .vtt .srt .json or .eaf file.")
        ],
        output: Annotated[
            Path | None,
            typer.Option("--output", "-o", help="The file to write; its suffix sets the format."),
        ] = None,
    ) -> None:
        """Convert a transcript, with its labels. Without -o, print it as CSV."""
        from pipeline.base.errors import refuse
        from pipeline.talk.transcripts.formats.sheet import render_brief
        from pipeline.talk.transcripts.read import read_transcript
        from pipeline.talk.transcripts.write import write_transcript

        lines = read_transcript(file)
        if output is None:
            typer.echo(render_brief(lines).encode(), nl=False)
        elif output.exists() and output.samefile(file):
            raise refuse(output, "this would overwrite the transcript itself", "Name another file.")
        else:
            write_transcript(output, lines)
