"""Scoring a run's models on another corpus. An experiment runs it as a stage."""

import sys
from collections.abc import Sequence
from pathlib import Path

from pipeline.base.errors import InputError
from pipeline.base.machine import corpus_place
from pipeline.results.answers.table import write_predictions
from stages import layout

ANSWERS = layout.RESULTS / "transfer" / "predictions.parquet"


def score_on(corpus: Path, tasks: Sequence[str]) -> None:
    from models.use.corpus_evaluation import evaluate_corpus
    from models.use.saved import SavedModel
    from pipeline.corpus.read import read_corpus

    _, predictions = evaluate_corpus(SavedModel(layout.MODEL, tasks), read_corpus(corpus), "test")
    write_predictions(ANSWERS, predictions)


if __name__ == "__main__":
    try:
        score_on(corpus_place(sys.argv[1]), sys.argv[2:])
    except InputError as error:
        sys.exit(f"error: {error}")
