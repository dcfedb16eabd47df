"""The study's report: one page, whose figures are also files."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Self

import networkx as nx

from pipeline.base.pages import render_page
from pipeline.base.version import VERSION
from pipeline.results.answer_files import AnsweredGame
from pipeline.results.identities.fonts import shortened
from pipeline.results.networks.canvas import Canvas
from pipeline.results.networks.charts import UNANSWERED, draw_contrasts, draw_timeline, unanswered
from pipeline.results.networks.contrasts import FEWEST_GROUPS
from pipeline.results.networks.figure import draw_networks
from pipeline.results.networks.tables import Design, Networks, heading, records
from pipeline.results.spot_check import score_sample, summary_lines
from pipeline.talk.transcripts.answer_rows import MODEL_COLUMN

REPORT = "report.html"
# Past these, a page cannot be read. The tables and the folder of graphs hold the rest.
_MOST_PANELS, _PANELS_ACROSS, _MOST_TIMELINES, _MOST_ROWS = 12, 3, 6, 40


@dataclass(frozen=True)
class Methods:
    """What the methods paragraph says, besides what the tables hold."""

    models: Sequence[str]
    checked_links: int
    spot_check: Sequence[str]

    @classmethod
    def of(cls, games: Sequence[AnsweredGame], sample: Path | None) -> Self:
        lines = [line for game in games for line in game.lines]
        models = {
            dict(line.said.variables).get(MODEL_COLUMN, "not recorded")
            for line in lines
            if any(question.chances for question in line.questions)
        }
        pages = [game for game in games if game.is_from_page]
        scores = list(summary_lines(score_sample(sample, pages))) if sample else []
        return cls(sorted(models), sum(e.said.replies_to is not None for e in lines), scores)


def write_report(
    folder: Path,
    networks: Networks,
    graphs: Sequence[nx.DiGraph],
    design: Design,
    methods: Methods,
    colouring: tuple[str, Mapping[str, str]],
) -> None:
    def saved(name: str, canvases: Iterator[Canvas]) -> list[dict[str, str]]:
        figures = []
        for number, canvas in enumerate(canvases, 1):
            stem = f"figures/{name}-{number}"
            canvas.save(folder / f"{stem}{suffix}" for suffix in (".svg", ".pdf"))
            picture = base64.b64encode((folder / f"{stem}.svg").read_bytes()).decode()
            figures.append({"stem": stem, "picture": picture})
        return figures

    rows = _side_by_side(graphs, design)
    given = networks.contrasts.dropna(subset="low").groupby("variable", sort=False)
    contrasts = (draw_contrasts(shortened(str(name)), own[:_MOST_ROWS]) for name, own in given)
    open_questions = unanswered(networks.questions).sort_values("answered", kind="stable")
    page = render_page(
        Path(__file__).with_name(REPORT),
        version=VERSION,
        design=design,
        methods=methods,
        games=networks.groups["game"].nunique(),
        totals=networks.groups[["lines", "words", "answered_lines", "labelled_lines"]].sum(),
        has_replies=networks.events["answered"].notna().any(),
        networks=saved("networks", iter([draw_networks(rows, design.unit, *colouring)])),
        networks_shown=(sum(map(len, rows)), len(graphs)),
        timelines=saved("timeline", _timelines(networks, design)),
        contrast_figures=saved("contrasts", contrasts),
        contrasts=records(networks.contrasts),
        fewest_groups=FEWEST_GROUPS,
        people=records(networks.people[:_MOST_ROWS]),
        people_count=len(networks.people),
        shown_variables=list(map(heading, design.by)),
        questions=records(open_questions[:_MOST_ROWS]),
        question_counts=(len(open_questions), len(networks.questions)),
        unanswered_below=UNANSWERED,
    )
    (folder / REPORT).write_text(page, encoding="utf-8")


def _side_by_side(graphs: Sequence[nx.DiGraph], design: Design) -> list[list[nx.DiGraph]]:
    """A game's phases stand in a row. Otherwise each condition has a column."""
    by_condition: dict[tuple, dict[str, list[nx.DiGraph]]] = {}
    conditions = [heading(name) for name in design.by if design.levels[name] == "game"]
    for graph in graphs:
        games = by_condition.setdefault(tuple(map(graph.graph.get, conditions)), {})
        games.setdefault(graph.graph["game"], []).append(graph)
    # In turn from each condition, so that all are among the first.
    turns = [
        list(filter(None, each))
        for each in zip_longest(*(e.values() for e in by_condition.values()))
    ]
    if design.parts:
        rows = [parts for turn in turns for parts in turn]
    elif len(by_condition) > 1:
        rows = [[parts[0] for parts in turn] for turn in turns]
    else:
        rows = [
            list(graphs[at : at + _PANELS_ACROSS]) for at in range(0, len(graphs), _PANELS_ACROSS)
        ]
    rows = [row[:_MOST_PANELS] for row in rows]
    return rows[: _MOST_PANELS // max(map(len, rows))]


def _timelines(networks: Networks, design: Design) -> Iterator[Canvas]:
    for game in networks.groups["game"].unique()[:_MOST_TIMELINES]:
        events, people, questions = (
            table[table["game"] == game]
            for table in (networks.events, networks.people, networks.questions)
        )
        parts = list(map(heading, design.parts))
        yield draw_timeline(
            shortened(game), events, list(people["person"].unique()), questions, parts
        )
