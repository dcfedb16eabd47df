"""Running what a sweep still lacks, and making its table."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pipeline.base.errors import notice, refuse, warn
from pipeline.base.files import write_text
from pipeline.results.answers.table import Prediction, read_predictions, write_predictions
from pipeline.results.guard import Guard
from pipeline.talk.samples.types import TASKS
from stages import layout
from stages.tools.sweep.plan import PlannedRow, Planner, Run
from stages.tools.sweep.table import Table, write_table
from stages.tools.sweep.types import Result, Sweep

# The answers by task, or None if the run failed.
Runner = Callable[[Run], dict[str, list[Prediction]] | None]

_FINISHED = layout.SWEEPS / "runs"


def run_sweep(
    sweep: Sweep,
    runner: Runner,
    *,
    seeds: int,
    tasks: Sequence[str] = (),
    test_corpus: Path | None = None,
    overwrite: bool = False,
) -> tuple[str, list[str]]:
    """The table as Markdown, and the labels of the runs that failed."""
    rows = Planner(seeds, test_corpus).plan(sweep, tasks)
    name = f"{sweep.name}-on-{test_corpus.resolve().name}" if test_corpus else sweep.name
    guard = Guard("sweep", overwrite=overwrite)
    guard.check(*(layout.SWEEPS / f"{name}{suffix}" for suffix in (".md", ".tex", ".csv")))
    failed = _run_unfinished(rows, runner)
    results = [
        _result(row, task)
        for task in TASKS
        if any(task in row.tasks for row in rows)
        for row in rows
    ]
    synthetic = any(row.trained_on.synthetic or row.tested_on.synthetic for row in rows)
    table = Table(sweep.title, results, synthetic, _notes(rows))
    with guard.writing_folder(layout.SWEEPS) as scratch:
        markdown = write_table(table, scratch, name)
    notice(f"The table is in {layout.SWEEPS / name}.md, .tex and .csv.")
    return markdown, failed


def _run_unfinished(rows: list[PlannedRow], runner: Runner) -> list[str]:
    for row in rows:
        if row.lacks:
            warn(f"the row {row.row.label!r} is not run, as a corpus has no {row.lacks}.")
    # Seed by seed, so that a sweep stopped early has a whole table for fewer seeds.
    runs = sorted(
        ((run, row) for row in rows for run in row.runs),
        key=lambda pair: pair[1].runs.index(pair[0]),
    )
    unfinished = [
        (run, row) for run, row in runs if not all(_file(run, task).exists() for task in run.tasks)
    ]
    notice(f"sweep: {len(unfinished)} of {len(runs)} runs to do")
    failed = []
    for count, (run, row) in enumerate(unfinished, 1):
        notice(f"sweep: run {count} of {len(unfinished)}: {run.label}")
        answers = runner(run)
        for corpus in {row.trained_on, row.tested_on}:
            if corpus.has_changed():
                raise refuse(corpus.name, "this corpus changed during the sweep", "Run it again.")
        if answers is None:
            warn(f"{run.label} failed; the cause is above. The sweep goes on.")
            failed.append(run.label)
            continue
        # Answers quote the transcripts, which may be private.
        write_text(_FINISHED / ".gitignore", "*\n")
        for task in run.tasks:
            write_predictions(_file(run, task), answers.get(task, []))
    return failed


def _file(run: Run, task: str) -> Path:
    return _FINISHED / f"{run.key}-{task}.parquet"


def _result(row: PlannedRow, task: str) -> Result:
    files = [_file(run, task) for run in row.runs if task in run.tasks]
    runs = [answers for file in files if file.exists() and (answers := read_predictions(file))]
    if row.lacks:
        remark = f"not run: no {row.lacks}"
    elif failures := sum(not file.exists() for file in files):
        remark = f"{failures} of {len(files)} runs failed"
    else:
        remark = "" if runs else "no samples"
    published = row.row.published.get((row.trained_on.benchmark, row.tested_on.benchmark), {})
    return Result(task, row.row, runs, remark, published.get(task))


def _notes(rows: list[PlannedRow]) -> list[str]:
    models = {row.params.model.title for row in rows}
    trained, tested = ({row.trained_on.name for row in rows}, {row.tested_on.name for row in rows})
    notes = [
        f"Model: {', '.join(sorted(models))}. Trained on {' or '.join(sorted(trained))}, "
        f"and tested on {' or '.join(sorted(tested))}."
    ]
    blind = {
        corpus.name
        for row in rows
        for corpus in (row.trained_on, row.tested_on)
        if row.params.model.visual == "keypoints" and "poses" not in corpus.has
    }
    notes += [f"{name} has no poses, so keypoints play no part there." for name in sorted(blind)]
    if "turns" in models:
        notes.append("turns ignores the language model and every visual input.")
    return notes
