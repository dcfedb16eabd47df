"""Store a tiny synthetic study with today's code, for later versions to open.

    python -m tests.stored.freeze tests/stored/NAME

Add a folder whenever a format's version rises. Never rewrite one that was released.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from stages.tools.study import make_study
from tests.models.tiny import SMALL_PAPER, tiny_language_model
from tests.stages.study.studies import repro, set_params, small_corpus

KINDS = ("pointer", "paper", "reader")
SETTINGS = {
    "corpus": "corpus",
    "model.language_model": "tiny-bert",
    "model.max_tokens": 48,
    "model.pointer.hidden_size": 8,
    "model.pointer.name_draws": 2,
    "model.reader.components": 4,
    "model.reader.hidden_size": 4,
    "model.reader.members": 1,
    "train.warmup_epochs": 1,
    "train.epochs": 3,
    "train.learning_rate": 0.01,
    "train.frozen_layers": 0,
} | {f"model.paper.{name}": size for name, size in SMALL_PAPER.items()}


def freeze(target):
    with TemporaryDirectory() as temporary:
        study = Path(temporary) / "study"
        make_study(study, None, "demo")
        small_corpus(study / "corpus", rendered_games=0, games=3)
        tiny_language_model(study / "tiny-bert")
        for kind in KINDS:
            set_params(study, SETTINGS | {"model.kind": kind})
            repro(study)
            shutil.copytree(study / "results/model/sti", target / kind / "sti")
            shutil.copy(study / "results/evaluate/sti/predictions.parquet", target / kind)
        # A reader model does not store its language model.
        for folder in ("corpus", "work", "tiny-bert"):
            shutil.copytree(study / folder, target / folder, ignore=shutil.ignore_patterns(".*"))
        shutil.copy(study / "params.yaml", target)


if __name__ == "__main__":
    freeze(Path(sys.argv[1]))
