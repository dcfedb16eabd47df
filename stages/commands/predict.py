"""`whom predict`, and the options that `whom review` shares with it."""

from pathlib import Path
from typing import Annotated

import typer

from stages.commands import Columns, Language, Microphones, Overwrite, Pseudonyms, Speakers

Video = Annotated[Path | None, typer.Option(help="One camera on people in one room.")]
Players = Annotated[
    str | None,
    typer.Option(
        help='Who takes part: "Ann|Bob". With a video, from left to right as first seen, then late '
        "arrivals. By default, the speakers, and their lips say who is who."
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
    Path | None,
    typer.Option(metavar="CSV", help="Other names, such as Speaker 1, for players: alias,player."),
]
Offset = Annotated[
    float, typer.Option(metavar="SECONDS", help="Added to transcript times to get video times.")
]
AllLines = Annotated[
    bool, typer.Option("--all-lines", help='Also find the addressee of lines without "you".')
]


def model_and_sources(paths: list[Path]) -> list[Path]:
    """MODEL comes first, and may be left out. Only a file for each microphone adds sources."""
    from models.core.folders import READY
    from pipeline.base.errors import refuse
    from pipeline.corpus.folders import is_recording

    count = sum(map(is_recording, paths)) if is_recording(paths[-1]) else 1
    models, sources = paths[:-count], paths[-count:]
    if len(models) > 1 or any(model.is_file() for model in models):
        cause = "this is not a model folder, and only a model may come before the transcript"
        fix = "For several transcripts, name the folder that holds them."
        raise refuse(models[-1], cause, fix)
    return [models[0] if models else Path(READY), *sources]


def predict(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="[MODEL] TRANSCRIPT",
            help="MODEL is a folder such as results/model; by default, the ready model. "
            "TRANSCRIPT is a file, a folder of them, or a corpus. Sound or video is transcribed; "
            "several sound files are the microphones of one conversation.",
        ),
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
    columns: Columns = None,
    speakers: Speakers = None,
    language: Language = None,
    microphones: Microphones = "auto",
    all_lines: AllLines = False,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", help="Leave open any answer that is less likely: 0 to 1.")
    ] = 0.0,
    probabilities: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Also write a row for each question and possible answer."),
    ] = None,
    pseudonyms: Pseudonyms = None,
    overwrite: Overwrite = False,
) -> None:
    """Say who is talked to, and who each pronoun means.

    For a folder, the answers go in one table with a `game` column. A bad file is named and left
    out, and the exit status is then 1.
    """
    from models.use.prediction_files import Options, predict_and_write
    from models.use.saved import SavedModel
    from pipeline.base.errors import raise_if_any
    from pipeline.inputs.recording import Details
    from pipeline.talk.transcripts.answer_rows import answers_csv
    from stages.study_work import study_work

    model, source, *others = model_and_sources(paths)
    about_sound = speakers, language, microphones, tuple(others)
    details = Details(
        video, players, poses, pose_fps, anchors, aliases, offset, columns, *about_sound
    )
    options = Options(all_lines, min_confidence, output, probabilities, pseudonyms, overwrite)
    saved, study = SavedModel(model), study_work(model, source)
    games, faults = predict_and_write(saved, source, details, options, study)
    if output is None:
        # The byte-order mark is for Excel. In a pipe it would join the first column's name.
        text = answers_csv(games, ",", source.is_dir(), len(faults)).removeprefix("\ufeff")
        typer.echo(text.encode(), nl=False)
    raise_if_any(faults)
