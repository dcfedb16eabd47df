"""Networks as a figure: people on a ring, and arrows as wide as their lines."""

import math
from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np

from pipeline.results.identities.fonts import shortened
from pipeline.results.networks.canvas import BLUE, GREY, INK, Canvas, width_of

# Okabe and Ito's, which people with colour blindness can tell apart.
_COLOURS = ("#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#0072b2", "#7f7f7f")
_WIDEST_ARROW = 5.0  # in points
_FEWEST = 0.5  # an arrow for less would stand for no line at all
_MOST_ARROWS = 45
_MOST_LEVEL_NAMES = 12  # more are turned like spokes
_ROW = 13  # points from one row of text to the next


def colours_for(values: Sequence[str]) -> dict[str, str]:
    """Empty where there are more values than colours."""
    return dict(zip(values, _COLOURS, strict=False)) if len(values) <= len(_COLOURS) else {}


def draw_networks(
    rows: Sequence[Sequence[nx.DiGraph]], unit: str, trait: str, colours: Mapping[str, str]
) -> Canvas:
    """Side by side on one scale, each under its `title`. People are coloured by their `trait`."""
    graphs = [graph for row in rows for graph in row]
    size = max(map(len, graphs))
    radius, names = 60 + 3.5 * size, width_of([shortened(e) for graph in graphs for e in graph])
    titles = width_of([graph.graph["title"] for graph in graphs])
    width = max(2 * (radius + names + 26), titles + 20)
    height = 2 * (radius + 26 + (names if size > _MOST_LEVEL_NAMES else 0)) + 2 * _ROW
    edges = [[e for e in graph.edges(data="weight") if e[0] != e[1]] for graph in graphs]
    ranked = [sorted((weight for *_, weight in each), reverse=True) for each in edges]
    least = max([_FEWEST, *(math.floor(e[_MOST_ARROWS]) + 1 for e in ranked if e[_MOST_ARROWS:])])
    most = max([1, *(each[0] for each in ranked if each)])
    scale = _WIDEST_ARROW * min(1, (8 / size) ** 0.5) / most
    weak = sum(weight < least for each in ranked for weight in each)
    notes = [f"Arrows: expected {unit}s. Discs: share of words."]
    notes += [f"Left out: {weak} arrow(s) of fewer than {least:g} {unit}s."] * bool(weak)
    shown = {data.get(trait) for graph in graphs for _, data in graph.nodes(data=True)}
    keys = {value: colour for value, colour in colours.items() if value in shown}
    foot = _ROW * (len(notes) + len(keys) + 2)
    canvas = Canvas(
        max(width * max(map(len, rows)), width_of(notes) + 20), height * len(rows) + foot
    )
    for down, row in enumerate(rows):
        for across, graph in enumerate(row):
            centre = np.array([width * (across + 0.5), foot + height * (len(rows) - down - 0.5)])
            canvas.text(centre + np.array([0, height / 2 - 24]), graph.graph["title"], "center")
            seats = _seats(graph, centre - (0, _ROW), radius)
            radii = _radii(graph)
            _draw_arrows(canvas, graph, seats, radii, scale, least)
            for name, data in graph.nodes(data=True):
                colour = keys.get(data.get(trait), INK) if data["kind"] == "person" else None
                way = (seats[name] - centre + (0, _ROW)) / radius
                _draw_person(canvas, name, seats[name], way, radii[name], colour, len(graph))
    _draw_key(canvas, foot, notes, {f"{trait}: {v}": c for v, c in keys.items()}, most, scale)
    return canvas


def _seats(graph: nx.DiGraph, centre: np.ndarray, radius: float) -> dict[str, np.ndarray]:
    angles = np.pi / 2 - 2 * np.pi * (np.arange(len(graph)) + 0.5) / len(graph)
    ring = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return dict(zip(graph, ring, strict=True))


def _radii(graph: nx.DiGraph) -> dict[str, float]:
    shares = nx.get_node_attributes(graph, "word_share")
    largest, most = min(13, 130 / len(graph) + 2), max(shares.values(), default=0) or 1
    return {
        name: max(2, largest * (math.sqrt(shares.get(name, 0) / most) if kind == "person" else 0.8))
        for name, kind in graph.nodes(data="kind")
    }


def _draw_person(
    canvas: Canvas,
    name: str,
    seat: np.ndarray,
    way: np.ndarray,
    radius: float,
    colour: str | None,
    seats: int,
) -> None:
    """`way` points outwards. Everyone has no colour, and is a grey square."""
    if colour:
        canvas.disc(seat, radius, colour)
    else:
        left, bottom = seat - 0.75 * radius
        canvas.box(left, bottom, 1.5 * radius, 1.5 * radius, GREY)
    is_spoke, (x, y) = seats > _MOST_LEVEL_NAMES, way
    align = "center" if abs(x) < 0.1 and not is_spoke else "right" if x < 0 else "left"
    turn = np.degrees(np.arctan2(y, x)) + 180 * (x < 0) if is_spoke else 0
    canvas.text(seat + way * (radius + 7), shortened(name), align, rotation=turn)


def _bend(start: np.ndarray, end: np.ndarray, seats: int) -> float:
    """The two ways between a pair differ. In a full ring both bend inwards, clear of neighbours."""
    if seats <= _MOST_LEVEL_NAMES:
        return 0.13
    is_clockwise = start[0] * end[1] < start[1] * end[0]
    nearness = 1.1 - math.dist(start, end) / 2 / math.hypot(*start)
    return nearness * (0.7 if is_clockwise else -0.4)


def _draw_arrows(
    canvas: Canvas,
    graph: nx.DiGraph,
    seats: Mapping[str, np.ndarray],
    radii: Mapping[str, float],
    scale: float,
    least: float,
) -> None:
    edges = sorted(
        (graph.nodes[addressee]["kind"] == "person", weight, speaker, addressee)
        for speaker, addressee, weight in graph.edges(data="weight")
        if speaker != addressee and weight >= least
    )
    along, centre = np.linspace(0, 1, 120)[:, None], np.mean([*seats.values()], axis=0)
    for is_to_person, weight, speaker, addressee in edges:
        start, end, width = seats[speaker], seats[addressee], max(weight * scale, 0.15)
        bend = _bend(start - centre, end - centre, len(graph))
        control = (start + end) / 2 + bend * (end - start)[::-1] * (1, -1)
        curve = (1 - along) ** 2 * start + 2 * along * (1 - along) * control + along**2 * end
        from_start, to_end = (np.hypot(*(curve - each).T) for each in (start, end))
        curve = curve[(from_start > radii[speaker] + 2) & (to_end > radii[addressee] + 2)]
        head = 3 + 1.6 * width
        shaft = curve[np.hypot(*(curve - curve[-1:]).T) >= head]
        if len(shaft) > 1:
            shaft = shaft[np.unique(np.linspace(0, len(shaft) - 1, 12).round().astype(int))]
            side = np.gradient(shaft, axis=0)[:, ::-1] * (1, -1)
            side /= 2 * np.hypot(*side.T)[:, None]
            barbs = shaft[-1] + head * side[-1], curve[-1], shaft[-1] - head * side[-1]
            outline = [*(shaft + width * side), *barbs, *(shaft - width * side)[::-1]]
            canvas.fill(outline, BLUE if is_to_person else GREY)


def _draw_key(
    canvas: Canvas,
    top: float,
    notes: Sequence[str],
    colours: Mapping[str, str],
    most: float,
    scale: float,
) -> None:
    power = 10 ** math.floor(math.log10(most))
    largest = max(step * power for step in (1, 2, 5) if step * power <= most)
    for place, tick in enumerate((largest / 5, largest) if largest >= 5 else (largest,)):
        canvas.box(10 + 60 * place, top - _ROW - tick * scale / 2, 20, tick * scale, BLUE)
        canvas.text((34 + 60 * place, top - _ROW), f"{tick:g}")
    for row, words in enumerate([*notes, *colours], 2):
        if words in colours:
            canvas.disc((14, top - _ROW * row), 4, colours[words])
        canvas.text((22 if words in colours else 10, top - _ROW * row), words)
