"""Rebuild the ready model from public data by `dvc repro`, and score it.

    python -m benchmarks.ready FOLDER [--split test]

makes the corpora and a study in FOLDER; run it again to resume. Choose nothing with `--split test`.
The model is FOLDER/study/results/model, whose sti and pcr are what models/ready holds.
"""

import argparse
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

from benchmarks.common import DATA
from benchmarks.ready_scores import HEADER, Scored
from benchmarks.studies import prepare_study, repro
from models.core.folders import read_card
from models.core.saving import load_model
from models.evaluation.replies import score_replies
from pipeline.corpus.scan.lists import scanned_roster
from pipeline.corpus.types import Provenance
from pipeline.corpus.write import write_corpus_json
from stages import layout
from stages.stored import stored_examples, stored_links

WEREWOLF = Provenance(
    "The YouTube transcripts of Werewolf Among Us",
    "Apache-2.0, according to those who redistribute it",
    "Lai et al., Findings of ACL 2023",
)


def import_corpora(folder: Path) -> None:
    sources, werewolf = DATA / "sources", folder / "werewolf-youtube"
    if not werewolf.exists():
        shutil.copytree(DATA / werewolf.name, werewolf, copy_function=shutil.copyfile)
        write_corpus_json(werewolf, provenance=WEREWOLF)
    commands = {
        "ami": ["ami", sources / "ami-dialogue-acts.zip"],
        "gum": ["gum", sources / "gum.zip"],
        "friends": ["friends", sources / "character-identification.zip"],
        "werewolf": ["name-labels", werewolf],
    }
    for name, arguments in commands.items():
        if not (corpus := folder / "corpora" / name).exists():
            subprocess.run(["whom", "import", *arguments, corpus], check=True)


def print_scores(split: str) -> None:
    lines, pronouns = (
        Scored.of(
            *stored_examples(task, read_card(layout.MODEL / task).data.samples, split),
            load_model(layout.MODEL / task),
            load_model(layout.BASELINE / task),
        )
        for task in ("sti", "pcr")
    )
    print(HEADER, *lines.addressee_rows(), *pronouns.pronoun_rows(), sep="\n")
    print("Calibration error of addressees:", *lines.calibration_errors(), sep="\n  ")
    replies = score_replies(
        load_model(layout.MODEL / "sti"), scanned_roster(layout.SCAN).games, *stored_links(split)
    )
    print("Of pronouns:", *pronouns.calibration_errors(), sep="\n  ")
    print(*(f"{name}: {value:.3f}" for name, value in replies.items()), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=("val", "test"), default="val")
    arguments = parser.parse_args()
    study = arguments.folder / "study"
    import_corpora(arguments.folder)
    prepare_study(study, arguments.folder / "corpora", "ready", {})
    repro(study, *(() if arguments.split == "test" else ("baseline", "train")))
    with chdir(study):
        print_scores(arguments.split)


if __name__ == "__main__":
    main()
