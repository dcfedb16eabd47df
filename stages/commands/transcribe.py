"""`whom transcribe`: lines with times and speakers, from a recording alone."""

from pathlib import Path
from typing import Annotated

import typer

from stages.commands import Language, Microphones, Overwrite, Speakers


def transcribe(
    recording: Annotated[
        list[Path],
        typer.Argument(help="A sound or video file; or a file for each person, or their folder."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The transcript; its suffix sets the format.")
    ],
    speakers: Speakers = None,
    language: Language = None,
    microphones: Microphones = "auto",
    players: Annotated[
        str | None,
        typer.Option(help='With a microphone each, the names in the order of channels: "Ann|Bob".'),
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
    from pipeline.base.errors import Fault, notice, warn
    from pipeline.base.machine import load_machine
    from pipeline.corpus.roster import parse_roster
    from pipeline.corpus.types import Game
    from pipeline.results.guard import Guard
    from pipeline.talk.speech.naming import named_in_order, unnamed_voices, with_roster_names
    from pipeline.talk.speech.settings import SpeechSettings
    from pipeline.talk.speech.store import sound_files, transcript_for
    from pipeline.talk.transcripts.read import read_transcript
    from pipeline.talk.transcripts.write import check_output, write_transcript

    check_output(output)
    files = sound_files(recording, microphones)
    guard = Guard("transcribe", [*files, *filter(Path.is_file, recording)], overwrite)
    guard.check(output)
    game = Game(output.stem, parse_roster(players, "--players")) if players else None
    if game and speakers is None:
        speakers = len(game.players)
    model = model or SpeechSettings().model
    settings = SpeechSettings(model=model, language=language, microphones=microphones)
    transcript = transcript_for(recording, speakers, settings, load_machine())
    lines = read_transcript(transcript)
    if game:
        lines = named_in_order(transcript, lines, game)
        if fault := unnamed_voices(recording[0], lines, game, ()):
            warn(Fault(fault.file, fault.cause, "Rename them in the transcript."))
        lines = with_roster_names(lines, game, ())
    with guard.writing(output):
        write_transcript(output, lines, media=next(filter(Path.is_file, [*recording, *files])))
    heard = len({line.speaker for line in lines})
    notice(f"Wrote {output}: {len(lines)} line(s) by {heard} speaker(s).")
    if speakers is None:
        notice("If that is not how many people speak, give --speakers.")
