"""`whom review`."""

from pathlib import Path
from typing import Annotated

import typer

from stages.commands import Columns, Language, Microphones, Overwrite, Speakers
from stages.commands import predict as shared


def review(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="[MODEL] TRANSCRIPT_OR_CORPUS",
            help="MODEL is a folder such as results/model; by default, the ready model. "
            "Then a transcript, sound or video to transcribe, or a corpus folder with --game.",
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path(
        "review.html"
    ),
    game: Annotated[str | None, typer.Option(help="Which game of a corpus.")] = None,
    video: shared.Video = None,
    sound: Annotated[
        list[Path] | None,
        typer.Option(help="Sound for the page to play with a transcript. Several files are mixed."),
    ] = None,
    players: shared.Players = None,
    poses: shared.Poses = None,
    pose_fps: shared.PoseFps = None,
    anchors: shared.Anchors = None,
    aliases: shared.Aliases = None,
    offset: shared.Offset = 0.0,
    columns: Columns = None,
    speakers: Speakers = None,
    language: Language = None,
    microphones: Microphones = "auto",
    all_lines: shared.AllLines = False,
    sample: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="From `whom spot-check`: its answers come up first."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a page on which to play a recording, and correct its transcript and answers.

    It opens from disk, with no server and no network. Where the transcript has labels, the page
    marks the errors.
    """
    from models.use.review import review_recording
    from models.use.saved import SavedModel
    from pipeline.inputs.recording import Details
    from stages.study_work import study_work

    model, source, *others = shared.model_and_sources(paths)
    about_sound = speakers, language, microphones, tuple(others)
    details = Details(
        video, players, poses, pose_fps, anchors, aliases, offset, columns, *about_sound
    )
    saved, study = SavedModel(model), study_work(model, source)
    review_recording(
        saved, source, game, details, output, all_lines, study, sample, overwrite, sound or ()
    )
    print(output.resolve().as_uri())
