"""Stage: score one task's model on the test games, which no other stage shows it."""

from dataclasses import replace

from models.core.folders import CARD, read_card, skipped_reason
from pipeline.base.errors import notice
from pipeline.base.files import write_json
from pipeline.base.machine import load_machine
from pipeline.corpus.scan.lists import scanned_roster
from pipeline.inputs.example import Example
from pipeline.results.answers.outcome import OUTCOME, Outcome, write_outcome
from pipeline.results.answers.sheet import write_answer_sheet
from stages import layout
from stages.params import Params
from stages.stored import stored_examples, stored_links


def run(_params: Params, task: str) -> None:
    test: list[Example] = []
    if not (reason := skipped_reason(layout.MODEL / task)):
        (test,) = stored_examples(task, read_card(layout.MODEL / task).data.samples, "test")
    if not reason and not test:
        reason = "no test game has labels for this task."
    if reason:
        notice(f"{task}: skipped, as {reason}")
        write_json(layout.EVALUATION / task / "metrics.json", {})
    outcome = Outcome(task, skipped=reason) if reason else _evaluate(task, test)
    write_outcome(layout.EVALUATION / task / OUTCOME, outcome)


def _evaluate(task: str, test: list[Example]) -> Outcome:
    # Imported late, so that a skipped task does not wait for torch.
    from models.core.saving import load_model
    from models.evaluation.replies import score_replies
    from models.evaluation.scores import answer, comparisons, describe
    from models.evaluation.summary import summary_of
    from models.training.logs import log_scores
    from pipeline.base.devices import choose_device
    from pipeline.results.answers.confusion import plot_confusion
    from pipeline.results.answers.table import write_predictions

    device, roster = choose_device(load_machine()), scanned_roster(layout.SCAN)
    model, baseline = load_model(layout.MODEL / task, device), None
    if (layout.BASELINE / task / CARD).is_file():
        baseline = load_model(layout.BASELINE / task, device)
    answers = answer(model, test)
    own = describe(model.card, test), model.card, answers
    rows = {
        name: summary_of(card, test, given, roster.games, roster.origins)
        for name, card, given in (own, *comparisons(model, baseline, test))
    }
    summary = rows[own[0]]
    folder = layout.EVALUATION / task
    by_corpus = {
        f"corpora/{name}/accuracy": each.scores["accuracy"]
        for name, each in summary.corpora.items()
    }
    (linked,) = stored_links("test") if model.card.links_replies else ([],)
    of_replies = score_replies(model, roster.games, linked) if linked else {}
    summary = rows[own[0]] = replace(summary, scores=summary.scores | of_replies)
    log_scores(folder, summary.scores | by_corpus)
    write_predictions(folder / "predictions.parquet", answers)
    write_answer_sheet(folder / "predictions.csv", answers, roster.games)
    title = f"{task.upper()}, {'synthetic ' if roster.synthetic else ''}test samples"
    plot_confusion(folder / "confusion.png", answers, title)
    print(summary.as_text(task))
    return Outcome(
        task,
        selection=model.card.selection,
        scores={name: row.scores for name, row in rows.items()},
        corpora={
            corpus: {name: row.corpora[corpus].scores for name, row in rows.items()}
            for corpus in summary.corpora
        },
    )
