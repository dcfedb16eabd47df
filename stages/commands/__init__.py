"""The commands of `whom`. Each imports its work when called, so that `--help` is instant."""

from typing import Annotated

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
