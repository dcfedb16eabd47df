"""The folder that `whom network` writes."""

import json
import re
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

import networkx as nx
import pandas as pd

from pipeline.base.files import atomic_file, fingerprint, real_path, write_json
from pipeline.base.progress import progress_bars
from pipeline.base.text.sheets import write_csv
from pipeline.base.version import VERSION
from pipeline.results.guard import Guard
from pipeline.results.networks.figure import write_figure
from pipeline.results.networks.tables import Networks

_FORMAT_VERSION = 1
_ABOUT = "whom-networks.json"
_GRAPHS = "graphs"
_GRAPH_SUFFIXES = (".graphml", ".svg", ".pdf")
_TABLES = [field.name for field in fields(Networks)]


def check_folder(folder: Path, games: Iterable[str], guard: Guard) -> None:
    names = [_ABOUT, *_files(_stems(games).values())]
    guard.check(*(folder / name for name in names), *_earlier_files(folder))


def write_folder(folder: Path, networks: Networks, guard: Guard) -> None:
    """Replaces all of an earlier run, so that no real name stays beside pseudonyms."""
    with guard.writing_folder(folder, _earlier_files(folder)) as scratch:
        _fill(scratch, networks)


def _fill(folder: Path, networks: Networks) -> None:
    stems = _stems(networks.groups["game"])
    about = {"version": _FORMAT_VERSION, "whom": VERSION, "files": _files(stems.values())}
    write_json(folder / _ABOUT, about)
    for name in _TABLES:
        table = getattr(networks, name)
        cells = table.astype(object).where(table.notna(), None)
        write_csv(folder / f"{name}.csv", list(table), cells.itertuples(index=False))
    edges = dict(list(networks.edges.groupby("game")))
    with progress_bars() as progress:
        groups = networks.people.groupby("game", sort=False)
        for game, people in progress.track(groups, len(stems), description="figures"):
            graph = _graph(people, edges.get(game, networks.edges[:0]))
            graphml, *figures = (folder / _GRAPHS / f"{stems[game]}{s}" for s in _GRAPH_SUFFIXES)
            with atomic_file(graphml) as partial:
                nx.write_graphml(graph, partial, named_key_ids=True)
            write_figure(graph, figures)


def _graph(people: pd.DataFrame, edges: pd.DataFrame) -> nx.DiGraph:
    """Gephi shows a node's `label`, and igraph its `name`."""
    graph = nx.DiGraph(game=people["game"].iloc[0])
    for row in people.drop(columns="game").to_dict("records"):
        name = row.pop("person")
        known = {column: value for column, value in row.items() if pd.notna(value)}
        graph.add_node(name, name=name, label=name, kind="person", **known)
    for edge in edges.itertuples():
        if edge.addressee not in graph:
            graph.add_node(edge.addressee, name=edge.addressee, label=edge.addressee, kind="group")
        graph.add_edge(
            edge.speaker, edge.addressee, weight=edge.lines, low=edge.low, high=edge.high
        )
    return graph


def _stems(games: Iterable[str]) -> dict[str, str]:
    """A file name for each game, which differs from the others' even where case is ignored."""
    stems: dict[str, str] = {}
    taken = set()
    for game in games:
        stem = re.sub(r"[^\w.-]+", "-", game).strip(".-")[:50]
        if not stem or stem.casefold() in taken:
            stem = f"{stem}-{fingerprint(game)[:6]}".lstrip("-")
        stems[game] = stem
        taken.add(stem.casefold())
    return stems


def _files(stems: Iterable[str]) -> list[str]:
    graphs = (f"{_GRAPHS}/{stem}{suffix}" for stem in stems for suffix in _GRAPH_SUFFIXES)
    return [*(f"{name}.csv" for name in _TABLES), *graphs]


def _earlier_files(folder: Path) -> list[Path]:
    """Those that the last run lists, and that are still there."""
    place = real_path(folder)
    try:
        listed = set(json.loads((place / _ABOUT).read_bytes())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return []  # If the list is there but has been changed, the guard says so.
    names = (path.relative_to(place) for path in (*place.glob("*"), *place.glob(f"{_GRAPHS}/*")))
    return [folder / name for name in sorted(names) if name.as_posix() in listed]
