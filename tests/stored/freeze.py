"""Store a tiny synthetic study with today's code, for later versions to open.

    python -m tests.stored.freeze tests/stored/NAME

Add a folder whenever a format's version rises. Never rewrite one that was released.
"""

import shutil
import sys
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import whom
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import NO_REPLY
from pipeline.talk.transcripts.write import write_transcript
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
    "model.reader.reply_model": "tiny-bert",
    "model.reader.reply_epochs": 1,
    "train.warmup_epochs": 1,
    "train.epochs": 3,
    "train.learning_rate": 0.01,
    "train.frozen_layers": 0,
} | {f"model.paper.{name}": size for name, size in SMALL_PAPER.items()}


def link_replies(transcript):
    """Each line after a question answers it."""
    lines = read_transcript(transcript)
    links = [at - 1 if "?" in lines[at - 1].text else NO_REPLY for at in range(len(lines))]
    transcript.unlink()
    linked = [replace(line, replies_to=to) for line, to in zip(lines, links, strict=True)]
    write_transcript(transcript.with_suffix(".csv"), linked)


def freeze(target):
    with TemporaryDirectory() as temporary:
        study = Path(temporary) / "study"
        make_study(study, None, "demo")
        small_corpus(study / "corpus", rendered_games=0, games=3)
        # The first is the test game. Without labels, its links are the model's own.
        for transcript in sorted((study / "corpus" / "transcripts").iterdir())[1:]:
            link_replies(transcript)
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
    with chdir(target):
        whom.predict("corpus", model="reader", all_lines=True, output="answers.csv")
        whom.network("answers.csv").people.to_csv("people.csv", index=False)


if __name__ == "__main__":
    freeze(Path(sys.argv[1]))
