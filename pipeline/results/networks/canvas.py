"""A figure that is drawn in points, and saved as SVG and PDF.

Matplotlib's axes, its tight layout and its subsetting of a whole font each take longer than all
the rest, which tells in a study of a thousand games. So none of them is used.
"""

import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from pipeline.base.errors import warn
from pipeline.results.identities.fonts import family_for, has_font

INK, BLUE, GREY = "#1c2430", "#27598e", "#b3b9c2"
FONT_SIZE = 8
_LATIN = {*range(0x20, 0x180), ord("…"), ord("−")}
_STYLE: dict[Any, object] = {
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",  # so that the names can be edited
    "svg.hashsalt": "whom",
}
_NO_DATE = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


class Canvas:
    """(0, 0) is the lower left corner. Later shapes lie on earlier ones, and text on all."""

    def __init__(self, width: float, height: float) -> None:
        self._figure = Figure(figsize=(width / 72, height / 72))
        self._points = Affine2D().scale(1 / 72) + self._figure.dpi_scale_trans
        self._shapes: list[tuple[np.ndarray, str]] = []

    def fill(self, corners: Any, colour: str) -> None:
        self._shapes.append((np.asarray(corners, float), colour))

    def box(self, left: float, bottom: float, width: float, height: float, colour: str) -> None:
        right, top = left + width, bottom + height
        self.fill([(left, bottom), (right, bottom), (right, top), (left, top)], colour)

    def disc(self, centre: Any, radius: float, colour: str) -> None:
        angles = np.linspace(0, 2 * np.pi, 48)
        self.fill(centre + radius * np.column_stack([np.cos(angles), np.sin(angles)]), colour)

    def line(self, start: Any, end: Any, width: float, colour: str) -> None:
        x, y = np.subtract(end, start)
        side = np.array([-y, x]) * width / 2 / max(np.hypot(x, y), 1e-9)
        self.fill([start + side, end + side, end - side, start - side], colour)

    def text(self, place: Any, words: str, align: str = "left", **look: Any) -> None:
        look = {"va": "center", "color": INK, "rotation_mode": "anchor", **look}
        x, y = place
        self._figure.text(
            x,
            y,
            words,
            ha=align,
            transform=self._points,
            fontproperties=_font(words),
            parse_math=False,
            **look,
        )

    def save(self, paths: Iterable[Path]) -> None:
        for colour, run in groupby(self._shapes, key=itemgetter(1)):
            shapes = [corners for corners, _ in run]
            codes = np.full(sum(map(len, shapes)), Outline.LINETO)
            codes[np.cumsum([0, *map(len, shapes[:-1])])] = Outline.MOVETO
            outline = Outline(np.concatenate(shapes), codes)
            self._figure.add_artist(PathPatch(outline, fc=colour, lw=0, transform=self._points))
        with mpl.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")  # `_font` has said so
            for path in paths:
                path.parent.mkdir(exist_ok=True)
                self._figure.savefig(path, metadata=_NO_DATE[path.suffix])


def width_of(texts: Sequence[str]) -> float:
    """Of the widest, in points."""
    return max(map(_width, texts), default=0)


@cache
def _width(text: str) -> float:
    with warnings.catch_warnings(action="ignore"):
        return text_to_path.get_text_width_height_descent(text, _font(text), ismath=False)[0]


@cache
def _font(text: str) -> FontProperties:
    if _LATIN.issuperset(map(ord, text)):
        file = Path(_latin_font().name, "latin.ttf")
        return FontProperties(family=["DejaVu Sans", "sans-serif"], size=FONT_SIZE, fname=file)
    if not has_font(text):
        warn(
            f"No font here has the letters of {text}, so its PDF shows boxes. "
            "Use the SVG, or install such a font."
        )
    return FontProperties(family=[family_for(text), "sans-serif"], size=FONT_SIZE)


@cache
def _latin_font() -> TemporaryDirectory[str]:
    from fontTools import subset

    folder, options = TemporaryDirectory(), subset.Options(glyph_names=True, hinting=False)
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH", "kern"]
    with subset.load_font(font_manager.findfont("DejaVu Sans"), options) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=_LATIN)
        subsetter.subset(font)
        font.save(Path(folder.name, "latin.ttf"))
    return folder
