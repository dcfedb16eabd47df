"""The folder that `whom network` writes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from pipeline.base.files import fingerprint, real_path, write_json
from pipeline.base.progress import progress_bars
from pipeline.base.text.sheets import write_csv
from pipeline.base.version import VERSION
from pipeline.results.guard import Guard
from pipeline.results.identities.fonts import shortened
from pipeline.results.networks.figure import colours_for, draw_networks
from pipeline.results.networks.report import REPORT, Methods, write_report
from pipeline.results.networks.tables import Design, Networks, heading

_FORMAT_VERSION = 2  # 2 added the tables of questions, events and contrasts, and the report
_ABOUT = "whom-networks.json"
_GRAPHS = "graphs"


def check_folder(folder: Path, guard: Guard) -> None:
    names = [_ABOUT, REPORT, *(f"{name}.csv" for name in Networks.__annotations__)]
    guard.check(*(folder / name for name in names), *_earlier_files(folder))


def write_folder(
    folder: Path, networks: Networks, design: Design, methods: Methods, guard: Guard
) -> None:
    """Replaces all of an earlier run, so that no real name stays beside pseudonyms."""
    with guard.writing_folder(folder, _earlier_files(folder)) as scratch:
        for name, table in vars(networks).items():
            cells = table.astype(object).where(table.notna(), None)
            write_csv(scratch / f"{name}.csv", list(table), cells.to_numpy().tolist())
        graphs, colouring = list(_graphs(networks, design)), _colouring(networks, design)
        (scratch / _GRAPHS).mkdir()
        with progress_bars() as bars:
            named = zip(_stems(graph.graph.pop("stem") for graph in graphs), graphs, strict=True)
            for stem, graph in bars.track(named, len(graphs), description="Drawing"):
                graphml, *figures = (
                    scratch / _GRAPHS / f"{stem}.{s}" for s in ("graphml", "svg", "pdf")
                )
                nx.write_graphml(graph, graphml, named_key_ids=True)
                draw_networks([[graph]], design.unit, *colouring).save(figures)
        write_report(scratch, networks, graphs, design, methods, colouring)
        files = sorted(path.relative_to(scratch).as_posix() for path in scratch.rglob("*.*"))
        write_json(scratch / _ABOUT, {"version": _FORMAT_VERSION, "whom": VERSION, "files": files})


def _colouring(networks: Networks, design: Design) -> tuple[str, dict[str, str]]:
    """By the first variable of people that is contrasted, or else by role, or by any other."""
    for name in (*design.by, "role", *design.levels):
        values = networks.people[heading(name)] if design.levels.get(name) == "person" else ()
        if colours := colours_for(sorted(set(filter(pd.notna, values)))):
            return heading(name), colours
    return "", {}


def _graphs(networks: Networks, design: Design) -> Iterator[nx.DiGraph]:
    """One for each game or part of one. Gephi shows a node's `label`, igraph its `name`."""
    keys = ["game", *map(heading, design.parts)]
    of_games = [heading(name) for name, level in design.levels.items() if level == "game"]
    shown = [*keys, *(name for name in map(heading, design.by) if name in of_games)]

    def by_part(table: pd.DataFrame) -> dict[tuple, list[dict[str, Any]]]:
        rows = defaultdict(list)
        for row in table.to_dict("records"):
            known = {column: value for column, value in row.items() if pd.notna(value)}
            rows[tuple(map(known.get, keys))].append(known)
        return rows

    edges = by_part(networks.edges)
    for key, people in by_part(networks.people).items():
        whole = {name: people[0][name] for name in (*keys, *of_games) if name in people[0]}
        graph = nx.DiGraph(stem="-".join(filter(None, key)))
        title = ", ".join(shortened(whole[name]) for name in shown if name in whole)
        graph.graph |= whole | {"title": title}
        for row in people:
            name = row.pop("person")
            graph.add_node(name, name=name, label=name, kind="person")
            graph.nodes[name].update({key: value for key, value in row.items() if key != "game"})
        for edge in edges[key]:
            if (to := edge["addressee"]) not in graph:
                graph.add_node(to, name=to, label=to, kind="group")
            graph.add_edge(
                edge["speaker"], to, weight=edge["lines"], low=edge["low"], high=edge["high"]
            )
        yield graph


def _stems(names: Iterable[str]) -> Iterator[str]:
    """A file name for each, which differs from the others' even where case is ignored."""
    taken = set()
    for name in names:
        stem = re.sub(r"[^\w.-]+", "-", name).strip(".-")[:50]
        while not stem or stem.casefold() in taken:
            stem = f"{stem}-{fingerprint(name)[:6]}".lstrip("-")
        taken.add(stem.casefold())
        yield stem


def _earlier_files(folder: Path) -> list[Path]:
    """Those that the last run lists, and that are still there."""
    place = real_path(folder)
    try:
        listed = set(json.loads((place / _ABOUT).read_bytes())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return []  # If the list is there but has been changed, the guard says so.
    names = (path.relative_to(place) for path in (*place.glob("*"), *place.glob("*/*")))
    return [folder / name for name in sorted(names) if name.as_posix() in listed]
