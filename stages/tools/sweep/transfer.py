"""Scoring a run's models on another corpus. A module, so that the study's own code can do it."""

import sys
from collections.abc import Sequence
from pathlib import Path

from pipeline.base.errors import InputError
from pipeline.results.answers.table import write_predictions
from stages import layout

ANSWERS = layout.RESULTS / "transfer.parquet"


def score_on(corpus: Path, tasks: Sequence[str]) -> None:
    from models.use.corpus_evaluation import evaluate_corpus
    from models.use.saved import SavedModel
    from pipeline.corpus.read import read_corpus

    _, predictions = evaluate_corpus(SavedModel(layout.MODEL, tasks), read_corpus(corpus), "test")
    write_predictions(ANSWERS, predictions)


if __name__ == "__main__":
    try:
        score_on(Path(sys.argv[1]), sys.argv[2:])
    except InputError as error:
        sys.exit(f"error: {error}")
