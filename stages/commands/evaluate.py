"""`whom evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from stages.commands import Overwrite

_Split = Literal["train", "val", "test", "all"]


def evaluate(
    model: Annotated[Path, typer.Argument(help="A model folder, or `ready`.")],
    corpus: Annotated[Path, typer.Argument(help="A corpus folder with labels.")],
    split: Annotated[_Split, typer.Option(help="The games to score.")] = "test",
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    predictions: Annotated[
        Path | None, typer.Option(help="Write every prediction to this CSV file.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a saved model on a corpus."""
    from models.core.folders import model_folder
    from models.use.saved import SavedModel
    from pipeline.corpus.read import read_corpus
    from pipeline.inputs.recording_corpus import speech_of
    from pipeline.results.guard import Guard
    from pipeline.talk.samples.types import TASKS
    from stages.study_work import study_work

    # All are checked before the wait for torch.
    saved, study = SavedModel(model, TASKS), study_work(model, corpus)
    games = read_corpus(corpus, speech_of(study).hashes)
    guard = Guard("evaluate", [corpus, model_folder(model)], overwrite)
    guard.check(predictions)

    from models.use.corpus_evaluation import evaluate_corpus
    from pipeline.results.answers.sheet import write_answer_sheet

    summaries, answers = evaluate_corpus(saved, games, split, study)
    if predictions:
        with guard.writing(predictions):
            write_answer_sheet(predictions, answers, games.games)
    if as_json:
        print(json.dumps({task: each.as_json() for task, each in summaries.items()}, indent=2))
    else:
        for task, each in summaries.items():
            print(each.as_text(task))
