"""`whom network`."""

from pathlib import Path
from typing import Annotated

import typer

from stages.commands import Overwrite

Aliases = Annotated[
    Path | None, typer.Option(metavar="CSV", help="Other names for players: alias,player.")
]


def register(app: typer.Typer) -> None:
    app.command()(network)


def network(
    answers: Annotated[
        list[Path],
        typer.Argument(
            help="What `whom predict` wrote (.csv .tsv .json .xlsx), or labelled transcripts. "
            "Of several copies of a game, the most corrected one counts."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="The folder to write.")
    ] = Path("networks"),
    aliases: Aliases = None,
    pseudonyms: Annotated[
        Path | None,
        typer.Option(
            metavar="KEY.csv",
            help="Give people and games pseudonyms. This key to them is made or added to.",
        ),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Count who talks to whom, and about whom, in each group.

    It writes tidy tables, GraphML, and a figure per group. Counts are expected from the
    probabilities, with 95% intervals; a person's label counts as certain.
    """
    from pipeline.results.networks.run import network as make_networks

    make_networks(
        answers, output=output, aliases=aliases, pseudonyms=pseudonyms, overwrite=overwrite
    )
