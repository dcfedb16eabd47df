"""`whom network`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from stages.commands import Overwrite, Pseudonyms

Aliases = Annotated[
    Path | None, typer.Option(metavar="CSV", help="Other names for players: alias,player.")
]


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
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="VARIABLE", help="Split and contrast by this. It may be given again."),
    ] = None,
    games: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Each game's variables: game,condition.")
    ] = None,
    people: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Each person's variables: game,person,role.")
    ] = None,
    phases: Annotated[
        Path | None, typer.Option(metavar="CSV", help="When each phase starts: game,start,phase.")
    ] = None,
    group: Annotated[
        str | None,
        typer.Option(metavar="VARIABLE", help="Games that share this are one group in contrasts."),
    ] = None,
    unit: Annotated[Literal["line", "turn"], typer.Option(help="What counts as one.")] = "line",
    sample: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="A checked sample of `whom spot-check`, for the methods."),
    ] = None,
    aliases: Aliases = None,
    pseudonyms: Pseudonyms = None,
    overwrite: Overwrite = False,
) -> None:
    """Count who talks to whom in each group, and who is answered.

    It writes tidy tables, GraphML, figures and a report. Counts are expected from the
    probabilities, with 95% intervals; a person's label counts as certain.
    """
    from pipeline.results.networks.run import network as make_networks

    make_networks(
        answers,
        output=output,
        by=by or (),
        games=games,
        people=people,
        phases=phases,
        group=group,
        unit=unit,
        sample=sample,
        aliases=aliases,
        pseudonyms=pseudonyms,
        overwrite=overwrite,
    )
