"""`whom track`: named players' poses from one video or pose file."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from stages.commands import Overwrite


def track(
    source: Annotated[
        Path, typer.Argument(metavar="VIDEO_OR_JSON", help="A video, or AlphaPose's results.")
    ],
    players: Annotated[
        str,
        typer.Option(help='Names from left to right as first seen, then late arrivals: "Ann|Bob".'),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT.parquet", help="The table to write.")
    ],
    pose_fps: Annotated[
        float | None,
        typer.Option(
            metavar="N",
            help="Frames a second of a results file, which needs it; "
            "for a video, how many to look at (2.5).",
        ),
    ] = None,
    video: Annotated[
        Path | None,
        typer.Option(help="The video of a results file: its colours help to tell players apart."),
    ] = None,
    overlay: Annotated[
        Path | None,
        typer.Option(metavar="OUT.mp4", help="Also draw names and skeletons on the video."),
    ] = None,
    transcript: Annotated[
        Path | None,
        typer.Option(help="A transcript on the video's clock: lips then check the players' order."),
    ] = None,
    anchors: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Pixels known to be on a player: time,player,x,y."),
    ] = None,
    buffer: Annotated[
        Literal["last_seen", "reference", "off"],
        typer.Option(help="The pose that stands in for a player who is not seen."),
    ] = "last_seen",
    backend: Annotated[
        Literal["builtin", "alphapose"], typer.Option(help="What finds the poses in a video.")
    ] = "builtin",
    overwrite: Overwrite = False,
) -> None:
    """Find and name the players in one video or pose file.

    Writes a row per player and step, and prints the share of the time that each is seen.
    """
    from pipeline.corpus.roster import parse_roster
    from pipeline.people.players.settings import PlayerSettings
    from stages.tools.track import track_recording

    names = parse_roster(players, "--players")
    settings = PlayerSettings(buffer=buffer)
    summary = track_recording(
        source,
        names,
        output,
        overlay,
        anchors,
        pose_fps,
        backend,
        settings,
        video,
        transcript,
        overwrite,
    )
    for name, seen in zip(summary.players, summary.seen, strict=True):
        print(f"{name}\tseen {seen:.0%}")
