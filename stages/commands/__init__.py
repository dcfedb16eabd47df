"""The commands of `whom`, and the options that several share.

A module holds the command of its own name. The command imports its work only when it is called,
so that `--help` is instant.
"""

from pathlib import Path
from typing import Annotated, Literal

import typer

Overwrite = Annotated[
    bool,
    typer.Option(
        "--overwrite",
        help="Replace a file that this command did not write, or that has been changed since. "
        "The old one is kept as NAME.bak.",
    ),
]
Columns = Annotated[
    str | None,
    typer.Option(
        metavar="FIELD=HEADING",
        help="Your names for a table's columns or a JSON file's keys: \"speaker=Who|text=Said\". "
        "Other fields are start, end, start_ms, end_ms, addressee, referents, replies_to, game "
        "and sheet.",
    ),
]
Pseudonyms = Annotated[
    Path | None,
    typer.Option(
        metavar="KEY.csv",
        help="Give people and games pseudonyms. This key to them is made or added to.",
    ),
]
Speakers = Annotated[
    int | None,
    typer.Option(metavar="N", help="How many people speak in a recording. Give it if you know."),
]
Language = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="A recording's, such as en. By default it is detected."),
]
Microphones = Annotated[
    Literal["auto", "each", "shared"],
    typer.Option(help="Whether each channel, track or file of a recording is one person's."),
]
