"""One group's network as a figure: people on a ring, and arrows as wide as their lines."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib as mpl
import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator

from pipeline.base.errors import warn
from pipeline.base.files import atomic_file
from pipeline.results.identities.fonts import family_for, has_font

_PERSON, _GROUP, _INK = "#27598e", "#b3b9c2", "#1c2430"
_WIDEST_ARROW = 5.0  # in points
_FEWEST_LINES = 0.5  # an arrow for less would stand for no line at all
_MOST_ARROWS = 120
_MOST_LEVEL_NAMES = 12  # more are turned like spokes
_LONGEST_NAME = 32
_STYLE: dict[Any, object] = {
    "font.size": 8,
    "text.parse_math": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",  # so that the names can be edited
    "svg.hashsalt": "whom",
}
_NO_DATE = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def write_figure(graph: nx.DiGraph, paths: Iterable[Path]) -> None:
    if unspelt := [name for name in graph if not has_font(name)]:
        warn(
            f"No font here has the letters of {unspelt[0]}, so its PDF shows boxes. "
            "Use the SVG, or install such a font."
        )
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # said once, above
        side = 2.6 + 0.07 * len(graph)  # in inches
        figure = Figure(figsize=(side, side))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-1.2, 1.2), ylim=(-1.2, 1.2))
        axes.set_axis_off()
        angles = np.pi / 2 - 2 * np.pi * (np.arange(len(graph)) + 0.5) / len(graph)
        seats = dict(zip(graph, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
        radii = _draw_people(axes, graph, seats)
        _draw_arrows(axes, graph, seats, radii)
        for path in paths:
            with atomic_file(path) as partial:
                figure.savefig(partial, bbox_inches="tight", metadata=_NO_DATE.get(path.suffix))


def _draw_people(axes: Axes, graph: nx.DiGraph, seats: dict[str, np.ndarray]) -> dict[str, float]:
    """Returns each one's radius in points."""
    shares = nx.get_node_attributes(graph, "word_share")
    largest = min(13, 130 / len(graph) + 2)
    most = max(shares.values(), default=0) or 1
    radii = {}
    for name, (x, y) in seats.items():
        is_person = graph.nodes[name]["kind"] == "person"
        size = np.sqrt(shares.get(name, 0) / most) if is_person else 0.7
        radii[name] = radius = max(1.5, largest * size)
        colour, marker = (_INK, "o") if is_person else (_GROUP, "s")
        axes.plot(x, y, marker, color=colour, markersize=2 * radius, markeredgewidth=0, zorder=3)
        if len(graph) > _MOST_LEVEL_NAMES:
            turn = np.degrees(np.arctan2(y, x)) + 180 * (x < 0)
            look = {"rotation": turn, "rotation_mode": "anchor", "ha": "right" if x < 0 else "left"}
        else:
            look = {"ha": "center" if abs(x) < 0.1 else "right" if x < 0 else "left"}
        text = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 7]}…{name[-6:]}"
        offset = np.array([x, y]) * (radius + 8)
        axes.annotate(
            text,
            (x, y),
            tuple(offset),
            textcoords="offset points",
            va="center",
            color=_INK,
            family=[family_for(text), "sans-serif"],
            **look,
        )
        radii[name] *= 1 if is_person else 1.3  # to clear the square's corners
    return radii


def _bend(start: np.ndarray, end: np.ndarray, seats: int) -> float:
    """The two ways between a pair differ. In a full ring both bend inwards, clear of neighbours."""
    if seats <= _MOST_LEVEL_NAMES:
        return 0.13
    is_clockwise = start[0] * end[1] < start[1] * end[0]
    nearness = 1.1 - float(np.linalg.norm(end - start)) / 2
    return nearness * (0.7 if is_clockwise else -0.4)


def _draw_arrows(
    axes: Axes, graph: nx.DiGraph, seats: dict[str, np.ndarray], radii: dict[str, float]
) -> None:
    edges = sorted(
        (lines, speaker, addressee)
        for speaker, addressee, lines in graph.edges(data="weight")
        if speaker != addressee and lines >= _FEWEST_LINES
    )
    drawn = edges[-_MOST_ARROWS:]
    most = drawn[-1][0] if drawn else 1
    widest = _WIDEST_ARROW * min(1, (8 / len(graph)) ** 0.5)
    for lines, speaker, addressee in drawn:
        width, is_to_person = widest * lines / most, graph.nodes[addressee]["kind"] == "person"
        head = 3 + 1.6 * width
        arrow = FancyArrowPatch(
            tuple(seats[speaker]),
            tuple(seats[addressee]),
            arrowstyle=f"simple,tail_width={width},head_width={head},head_length={head}",
            connectionstyle=f"arc3,rad={_bend(seats[speaker], seats[addressee], len(graph))}",
            shrinkA=radii[speaker] + 2,
            shrinkB=radii[addressee] + 3,
            color=_PERSON if is_to_person else _GROUP,
            linewidth=0.1,
            zorder=2 if is_to_person else 1,
        )
        axes.add_patch(arrow)

    ticks = MaxNLocator(3, steps=[1, 2, 5, 10], integer=True).tick_values(0, most)
    ticks = [tick for tick in ticks if 0 < tick <= most] or [1]
    keys = [Line2D([], [], color=_PERSON, linewidth=widest * tick / most) for tick in ticks]
    title = "Arrows: expected lines. Discs: share of words."
    if len(drawn) < len(edges):
        title += f"\nThe {len(drawn)} widest of {len(edges)} arrows are shown."
    below = max(text.get_window_extent().y0 * -1 for text in axes.texts) / axes.bbox.height
    axes.legend(
        keys,
        [f"{tick:g}" for tick in ticks],
        title=title,
        loc="upper center",
        bbox_to_anchor=(0.5, -max(0, below)),
        ncols=len(ticks),
        frameon=False,
    )
