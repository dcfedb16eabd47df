"""`whom import`: public data to a corpus, and the authors' checkpoints to a model."""

from pathlib import Path
from typing import Annotated, Literal

import typer

_Corpus = Annotated[
    Path,
    typer.Argument(
        metavar="DEST",
        help="A new folder: the corpus, or youtube/ and ego4d/ where both are imported.",
    ),
]
_Published = Annotated[
    Path, typer.Argument(metavar="SRC", help="The published zip file, or its unpacked folder.")
]
_NewCorpus = Annotated[Path, typer.Argument(metavar="DEST", help="A new folder for the corpus.")]
_Only = Annotated[
    Literal["youtube", "ego4d"] | None, typer.Option("--subset", help="Import only this one.")
]


def mmsi(
    source: Annotated[
        Path, typer.Argument(metavar="SRC", help="The folder with benchmark/ and keypoints/.")
    ],
    destination: _Corpus,
    base: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Werewolf Among Us, to link its videos and MViT features."
        ),
    ] = None,
    subset: _Only = None,
) -> None:
    """The paper's benchmark, with exactly the authors' samples, test games and windows."""
    from pipeline.sources.importers.mmsi import import_mmsi

    print(*import_mmsi(source, destination, base, subset), sep="\n")


def werewolf(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SRC", help="Its folder, or bolinlai/Werewolf-Among-Us to download it."
        ),
    ],
    destination: _Corpus,
    subset: _Only = None,
) -> None:
    """The Werewolf Among Us data set, with its videos and MViT features."""
    from pipeline.sources.importers.werewolf import import_werewolf

    print(*import_werewolf(source, destination, subset), sep="\n")


def ami(
    source: _Published,
    destination: _NewCorpus,
    synthetic_poses: Annotated[
        bool,
        typer.Option(
            "--synthetic-poses",
            help="Simulate keypoints from the labels of gaze and pointing, under many seatings.",
        ),
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="Of the seatings and the noise.")] = 0,
) -> None:
    """The AMI meetings that have addressees or reply links, from the manual annotations."""
    from pipeline.sources.labelled.ami import import_ami

    print(import_ami(source, destination, seed if synthetic_poses else None))


def gum(source: _Published, destination: _NewCorpus) -> None:
    """GUM's conversations, court hearings, interviews and vlogs, with addressees and pronouns."""
    from pipeline.sources.labelled.gum import import_gum

    print(import_gum(source, destination))


def friends(source: _Published, destination: _NewCorpus) -> None:
    """Scenes of Friends, from Emory NLP's character identification."""
    from pipeline.sources.labelled.friends import import_friends

    print(import_friends(source, destination))


def name_labels(
    source: Annotated[Path, typer.Argument(metavar="SRC", help="A corpus. It needs no labels.")],
    destination: _NewCorpus,
) -> None:
    """A corpus to train on, labelled by rule wherever a name calls someone or is said of them."""
    from models.reader.encoder import ready_encoder
    from pipeline.base.files import check_unused
    from pipeline.sources.name_labels import import_name_labels

    check_unused(destination)
    print(import_name_labels(source, destination, ready_encoder().femininity))


def checkpoint(
    source: Annotated[
        Path, typer.Argument(metavar="SRC", help="A file such as youtube_STI_bert.pt.")
    ],
    destination: Annotated[
        Path, typer.Argument(metavar="DEST", help="A model folder, which may hold other tasks.")
    ],
    task: Annotated[
        Literal["sti", "pcr", "mpp"] | None,
        typer.Option(case_sensitive=False, help="By default, the one in the file's name."),
    ] = None,
    language_model: Annotated[
        str | None,
        typer.Option(
            metavar="DIR", help="The encoder's configuration and tokenizer, to download nothing."
        ),
    ] = None,
) -> None:
    """One of the authors' pretrained checkpoints. Only weights are loaded."""
    from models.use.checkpoint_import import import_checkpoint

    print(import_checkpoint(source, destination, task, language_model))


import_ = typer.Typer(
    name="import",
    help="Turn public data into a corpus or a model.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
for _command in (ami, gum, friends, mmsi, werewolf, name_labels, checkpoint):
    import_.command()(_command)
