"""Scoring a run's models on another corpus. A module, so that the study's own code can do it."""

import sys
from collections.abc import Sequence
from pathlib import Path

from pipeline.base.errors import InputError
from pipeline.results.answers.table import write_predictions
from stages import layout

ANSWERS = layout.RESULTS / "transfer.parquet"


def score_on(corpus: Path, tasks: Sequence[str]) -> None:
    from models.core.folders import task_folders
    from models.use.corpus_evaluation import evaluate_corpus
    from pipeline.base.machine import load_machine
    from pipeline.corpus.read import read_corpus

    folders = {task: path for task, path in task_folders(layout.MODEL).items() if task in tasks}
    write_predictions(
        ANSWERS, evaluate_corpus(folders, read_corpus(corpus), "test", load_machine())[1]
    )


if __name__ == "__main__":
    try:
        score_on(Path(sys.argv[1]), sys.argv[2:])
    except InputError as error:
        sys.exit(f"error: {error}")
