"""`whom predict`, and the options that `whom review` shares with it."""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[Path, typer.Argument(help="A model folder, such as results/model.")]
Video = Annotated[Path | None, typer.Option(help="One camera on people in one room.")]
Players = Annotated[
    str | None,
    typer.Option(
        help='Who takes part: "Ann|Bob". With a video, from left to right as first seen, then late '
        "arrivals. By default, the speakers."
    ),
]
Poses = Annotated[
    Path | None,
    typer.Option(metavar="JSON", help="AlphaPose's results, in place of finding poses."),
]
PoseFps = Annotated[float | None, typer.Option(metavar="N", help="Frames a second of --poses.")]
Anchors = Annotated[
    Path | None, typer.Option(metavar="CSV", help="Pixels that are on a player: time,player,x,y.")
]
Aliases = Annotated[
    Path | None, typer.Option(metavar="CSV", help="Other names for players: alias,player.")
]
Offset = Annotated[
    float, typer.Option(metavar="SECONDS", help="Added to transcript times to get video times.")
]
AllLines = Annotated[
    bool, typer.Option("--all-lines", help='Also find the addressee of lines without "you".')
]


def register(app: typer.Typer) -> None:
    app.command()(predict)


def predict(
    model: Model,
    transcript: Annotated[
        Path, typer.Argument(help="A .txt .csv .tsv .vtt .srt .json or .eaf file.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="A .csv .tsv .json .vtt or .eaf file. Without it, CSV on stdout."
        ),
    ] = None,
    video: Video = None,
    players: Players = None,
    poses: Poses = None,
    pose_fps: PoseFps = None,
    anchors: Anchors = None,
    aliases: Aliases = None,
    offset: Offset = 0.0,
    all_lines: AllLines = False,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", help="Leave open any answer that is less likely: 0 to 1.")
    ] = 0.0,
) -> None:
    """Say who is talked to, and who each pronoun means, in one recording."""
    from models.use.prediction_files import predict_recording
    from pipeline.inputs.recording import Details
    from pipeline.talk.transcripts.write import render_transcript

    details = Details(video, players, poses, pose_fps, anchors, aliases, offset)
    lines, guesses = predict_recording(
        model, transcript, details, output, all_lines, min_confidence
    )
    if output is None:
        # The byte-order mark is for Excel. In a pipe it would join the first column's name.
        text = render_transcript(Path("stdout.csv"), lines, guesses).removeprefix("\ufeff")
        typer.echo(text.encode(), nl=False)
