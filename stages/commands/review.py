"""`whom review`."""

from pathlib import Path
from typing import Annotated

import typer

from stages.commands import predict as shared


def register(app: typer.Typer) -> None:
    app.command()(review)


def review(
    model: shared.Model,
    source: Annotated[
        Path,
        typer.Argument(
            metavar="TRANSCRIPT_OR_CORPUS", help="A transcript, or a corpus folder with --game."
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path(
        "review.html"
    ),
    game: Annotated[str | None, typer.Option(help="Which game of a corpus.")] = None,
    video: shared.Video = None,
    players: shared.Players = None,
    poses: shared.Poses = None,
    pose_fps: shared.PoseFps = None,
    anchors: shared.Anchors = None,
    aliases: shared.Aliases = None,
    offset: shared.Offset = 0.0,
    all_lines: shared.AllLines = False,
) -> None:
    """Write a page on which to watch a model's answers.

    It opens from disk, with no server and no network. Where the transcript has labels, the page
    marks the errors.
    """
    from models.use.prediction_files import review_recording
    from pipeline.inputs.recording import Details

    details = Details(video, players, poses, pose_fps, anchors, aliases, offset)
    review_recording(model, source, game, details, output, all_lines)
    print(output.resolve().as_uri())
