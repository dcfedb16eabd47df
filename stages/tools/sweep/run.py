"""Running what a sweep still lacks, and making its table."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from pipeline.base.errors import notice, refuse, warn
from pipeline.results.guard import Guard
from pipeline.talk.samples.types import TASKS
from stages import layout
from stages.tools.sweep.experiments import Experiments
from stages.tools.sweep.plan import PlannedRow, Planner
from stages.tools.sweep.table import Table, write_table
from stages.tools.sweep.types import Result, Sweep


def run_sweep(
    sweep: Sweep,
    runner: Experiments,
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
        _result(row, task, runner)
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


def _run_unfinished(rows: list[PlannedRow], runner: Experiments) -> list[str]:
    for row in rows:
        if row.lacks:
            warn(f"the row {row.row.label!r} is not run, as a corpus has no {row.lacks}.")
    # Seed by seed, so that a sweep stopped early has a whole table for fewer seeds.
    runs = sorted(
        ((run, row) for row in rows for run in row.runs),
        key=lambda pair: pair[1].runs.index(pair[0]),
    )
    unfinished = [
        (run, row)
        for run, row in runs
        if any(runner.answers(run, task) is None for task in run.tasks)
    ]
    notice(f"sweep: {len(unfinished)} of {len(runs)} runs to do")
    failed = []
    for count, (run, row) in enumerate(unfinished, 1):
        notice(f"sweep: run {count} of {len(unfinished)}: {run.label}")
        succeeded = runner.train(run)
        for corpus in {row.trained_on, row.tested_on}:
            if corpus.has_changed():
                raise refuse(corpus.name, "this corpus changed during the sweep", "Run it again.")
        if succeeded:
            runner.keep(run)
        else:
            warn(f"{run.label} failed; the cause is above. The sweep goes on.")
            failed.append(run.label)
    return failed


def _result(row: PlannedRow, task: str, runner: Experiments) -> Result:
    planned = [run for run in row.runs if task in run.tasks]
    found = [runner.answers(run, task) for run in planned]
    baselines = [score for run in planned if (score := runner.baseline(run, task)) is not None]
    runs = [answers for answers in found if answers]
    if row.lacks:
        remark = f"not run: no {row.lacks}"
    elif failures := found.count(None):
        remark = f"{failures} of {len(found)} runs failed"
    else:
        remark = "" if runs else "no samples"
    published = row.row.published.get((row.trained_on.benchmark, row.tested_on.benchmark), {})
    baseline = fmean(baselines) if baselines else None
    return Result(task, row.row, runs, remark, published.get(task), baseline)


def _notes(rows: list[PlannedRow]) -> list[str]:
    models = {row.params.model.title(task) for row in rows for task in row.tasks}
    trained, tested = ({row.trained_on.name for row in rows}, {row.tested_on.name for row in rows})
    notes = [
        f"Model: {', '.join(sorted(models))}. Trained on {' or '.join(sorted(trained))}, "
        f"and tested on {' or '.join(sorted(tested))}."
    ]
    posed = [row for row in rows if row.params.model.visual == "keypoints"]
    corpora = [corpus for row in posed for corpus in (row.trained_on, row.tested_on)]
    simulated = {corpus.name for corpus in corpora if corpus.synthetic_poses}
    notes += [f"The keypoints of {name} are simulated." for name in sorted(simulated)]
    blind = {corpus.name for corpus in corpora if "poses" not in corpus.has}
    notes += [f"{name} has no poses, so keypoints play no part there." for name in sorted(blind)]
    if "turns" in models:
        notes.append("turns ignores the language model and every visual input.")
    return notes
