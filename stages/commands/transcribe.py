"""`whom transcribe`: lines with times and speakers, from a recording alone."""

from pathlib import Path
from typing import Annotated

import typer

from stages.commands import Overwrite


def register(app: typer.Typer) -> None:
    app.command()(transcribe)


def transcribe(
    recording: Annotated[Path, typer.Argument(help="Any sound or video file.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The transcript; its suffix sets the format.")
    ],
    speakers: Annotated[
        int | None, typer.Option(metavar="N", help="How many people speak. Give it if you know.")
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="Such as en. By default, told from the first speech."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Whisper, as a Hub name or a folder. By default, openai/whisper-small.",
        ),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write down who says what, and when. Nothing leaves this machine."""
    from pipeline.base.errors import notice
    from pipeline.base.machine import load_machine
    from pipeline.results.guard import Guard
    from pipeline.talk.speech.settings import SpeechSettings
    from pipeline.talk.speech.store import transcript_for
    from pipeline.talk.transcripts.read import read_transcript
    from pipeline.talk.transcripts.write import check_output, write_transcript

    check_output(output)
    guard = Guard("transcribe", [recording], overwrite)
    guard.check(output)
    settings = SpeechSettings(model=model or SpeechSettings().model, language=language)
    lines = read_transcript(transcript_for(recording, speakers, settings, load_machine()))
    with guard.writing(output):
        write_transcript(output, lines, media=recording)
    heard = len({line.speaker for line in lines})
    notice(f"Wrote {output}: {len(lines)} line(s) by {heard} speaker(s).")
    if speakers is None:
        notice("If that is not how many people speak, give --speakers.")
