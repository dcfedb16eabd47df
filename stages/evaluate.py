"""Stage: score one task's model on the test games, which no other stage shows it."""

from models.core.folders import skipped_reason
from pipeline.base.errors import notice
from pipeline.base.files import write_json
from pipeline.base.machine import load_machine
from pipeline.corpus.scan.lists import scanned_roster
from pipeline.inputs.example import Example
from pipeline.results.answers.outcome import Outcome, write_outcome
from pipeline.results.answers.sheet import write_answer_sheet
from stages import layout
from stages.params import Params
from stages.stored import stored_examples


def run(_params: Params, task: str) -> None:
    (test,) = stored_examples(task, "test")
    reason = skipped_reason(layout.MODEL / task)
    if not reason and not test:
        reason = "no test game has labels for this task."
    if reason:
        notice(f"{task}: skipped, as {reason}")
        write_json(layout.EVALUATION / task / "metrics.json", {})
    outcome = Outcome(task, skipped=reason) if reason else _evaluate(task, test)
    write_outcome(layout.EVALUATION / task / "outcome.json", outcome)


def _evaluate(task: str, test: list[Example]) -> Outcome:
    # Imported late, so that a skipped task does not wait for torch.
    from models.core.devices import choose_device
    from models.core.saving import load_model
    from models.evaluation.metrics import summary_line
    from models.evaluation.scores import comparisons, describe, evaluate
    from models.training.logs import log_scores
    from pipeline.results.answers.confusion import plot_confusion
    from pipeline.results.answers.table import write_answers

    device, roster = choose_device(load_machine()), scanned_roster(layout.SCAN)
    model, baseline = load_model(layout.MODEL / task, device), None
    if not model.card.model.traits.is_baseline:
        baseline = load_model(layout.BASELINE / task, device)
    scores, answers = evaluate(model, test)
    folder = layout.EVALUATION / task
    log_scores(folder, scores)
    write_answers(folder / "predictions.parquet", answers)
    write_answer_sheet(folder / "predictions.csv", answers, roster.games)
    title = f"{task.upper()}, {'synthetic ' if roster.synthetic else ''}test samples"
    plot_confusion(folder / "confusion.png", answers, title)
    print(summary_line(task, scores, synthetic=roster.synthetic))
    rows = {describe(model.card): scores} | comparisons(model, baseline, test)
    return Outcome(task, selection=model.card.selection, scores=rows)
