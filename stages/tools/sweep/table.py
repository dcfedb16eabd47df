"""A sweep's results as Markdown, LaTeX and CSV."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

from pipeline.base.files import write_text
from pipeline.base.text.sheets import write_csv
from stages.tools.sweep.statistics import Accuracy, Difference, accuracy, difference
from stages.tools.sweep.types import Result

_METHOD = (
    "Accuracy is in percent on the test games: the mean over seeds, ± their standard deviation. "
    "The interval is from resampling games. The difference is from the base row, and p is from a "
    "paired sign-flip test over games; both leave out the variation between seeds."
)
_PUBLISHED = (
    "Paper: the figure of Lee et al. (2024), with their own model and settings. "
    "Theirs was selected on test, as the best of 200 epochs, so it is optimistic."
)
_FEWEST_GAMES_FOR_SIGNIFICANCE = 6  # 2 / 2**5 is above 0.05
_CSV_HEADER = [
    *("task", "row", "accuracy", "spread", "low", "high", "base", "difference", "p"),
    *("seeds", "samples", "games", "paper_selected_on_test", "synthetic", "remark"),
    "baseline",
]
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "±": r"$\pm$",
}


@dataclass(frozen=True)
class Table:
    title: str
    results: Sequence[Result]
    synthetic: bool = False
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class _Line:
    result: Result
    accuracy: Accuracy | None
    difference: Difference | None


def write_table(table: Table, folder: Path, name: str) -> str:
    """Write `name` .md, .tex and .csv, and return the Markdown."""
    lines = _lines(table.results)
    title = table.title + (", on synthetic data" if table.synthetic else "")
    grid, notes = _grid(lines), _notes(table, lines)
    markdown = _markdown(title, grid, notes)
    write_text(folder / f"{name}.md", markdown)
    write_text(folder / f"{name}.tex", _latex(title, grid, notes))
    write_csv(folder / f"{name}.csv", _CSV_HEADER, [_record(each, table) for each in lines])
    return markdown


def _lines(results: Sequence[Result]) -> list[_Line]:
    runs = {(result.task, result.row.label): result.runs for result in results}
    lines = []
    for result in results:
        base = runs.get((result.task, result.row.against)) if result.row.against else None
        gap = difference(result.runs, base) if result.runs and base else None
        lines.append(_Line(result, accuracy(result.runs) if result.runs else None, gap))
    return lines


def _grid(lines: list[_Line]) -> list[list[str]]:
    """The header first. A column with nothing in it is left out."""
    rows = [_cells(line) for line in lines]
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    return [headings, *([row[heading] for heading in headings] for row in rows)]


def _cells(line: _Line) -> dict[str, str]:
    result, score, gap = line.result, line.accuracy, line.difference
    spread = f" ± {100 * score.spread:.1f}" if score and score.spread is not None else ""
    interval = (score and score.interval) or ()
    return {
        "Task": result.task.upper(),
        "Row": result.row.label,
        "Accuracy": f"{100 * score.mean:.1f}{spread}" if score else "",
        "95% interval": " to ".join(f"{100 * end:.1f}" for end in interval),
        "Difference": f"{100 * gap.mean:+.1f}" if gap else "" if result.row.against else "base",
        "p": "" if not gap or gap.p is None else "<0.001" if gap.p < 0.001 else f"{gap.p:.3f}",
        "Baseline": "" if result.baseline is None else f"{100 * result.baseline:.1f}",
        "Seeds": str(len(result.runs)),
        "Samples": str(score.samples) if score else "",
        "Games": str(score.games) if score else "",
        "Paper": "" if result.published is None else f"{result.published:.1f}",
        "Remark": result.remark,
    }


def _notes(table: Table, lines: list[_Line]) -> list[str]:
    notes = [*table.notes, _METHOD]
    scores = [line.accuracy for line in lines if line.accuracy]
    if any(score.games < _FEWEST_GAMES_FOR_SIGNIFICANCE for score in scores):
        notes.append(
            f"With under {_FEWEST_GAMES_FOR_SIGNIFICANCE} test games, p cannot fall below 0.05, "
            "and the interval is too narrow."
        )
    if any(line.accuracy and line.result.row.against and not line.difference for line in lines):
        notes.append("A row has no difference unless its base row answered the same samples.")
    if any(result.baseline is not None for result in table.results):
        notes.append("Baseline: turns, which has no language model, on the same samples.")
    if any(result.published is not None for result in table.results):
        notes.append(_PUBLISHED)
    return notes


def _markdown(title: str, grid: list[list[str]], notes: list[str]) -> str:
    header, *rows = ([_plain(cell) for cell in row] for row in grid)
    body = tabulate(rows, header, tablefmt="github", disable_numparse=True)
    return "\n".join([f"# {_plain(title)}", "", body, "", *map(_plain, notes), ""])


def _plain(text: str) -> str:
    """Markdown that shows `text` as it is. An underscore inside a word is no markup."""
    markup = r"[\\|*`>\[\]&~$]|<(?!\d)|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(markup, r"\\\g<0>", " ".join(text.split()))


def _latex(title: str, grid: list[list[str]], notes: list[str]) -> str:
    escapes = str.maketrans(_LATEX)
    header, *rows = (" & ".join(cell.translate(escapes) for cell in row) + r" \\" for row in grid)
    alignment = "".join("l" if each in ("Task", "Row", "Remark") else "r" for each in grid[0])
    caption = " ".join([f"{title}.", *notes]).translate(escapes)
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}",
            r"\begin{table*}",
            r"\centering",
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            rf"\caption{{{caption}}}",
            r"\end{table*}",
            "",
        ]
    )


def _record(line: _Line, table: Table) -> list[object]:
    """Accuracies as fractions, as in every other file of scores."""
    result, score, gap = line.result, line.accuracy, line.difference
    low, high = (score and score.interval) or (None, None)
    record = [
        *(result.task, result.row.label, score and score.mean, score and score.spread, low, high),
        *(result.row.against, gap and gap.mean, gap and gap.p),
        *(len(result.runs), score and score.samples, score and score.games),
        *(result.published and result.published / 100, str(table.synthetic).lower(), result.remark),
        result.baseline,
    ]
    return [round(cell, 6) if isinstance(cell, float) else cell for cell in record]
