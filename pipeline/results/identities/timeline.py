"""A picture of when each player is seen, buffered and absent."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from pipeline.people.players.poses import PlayerPoses, State
from pipeline.results.identities.draw import Tag, colour_of, name_label
from pipeline.results.identities.fonts import font_for

STATE_COLOURS = {State.SEEN: "#27598e", State.BUFFERED: "#f2b450", State.ABSENT: "#e4e4e4"}
_NAMES, _WIDTH, _MARGIN = 240, 1290, 42
_BAR, _ROW = 22, 28


def timeline(poses: PlayerPoses, names: Sequence[str]) -> Image.Image:
    axis = _ROW * len(names)
    picture = Image.new("RGB", (_NAMES + _WIDTH + _MARGIN, axis + _ROW), "white")
    pen = ImageDraw.Draw(picture)
    for player, name in enumerate(names):
        tag, top = Tag(name_label(player, name), 15, "black", colour_of(player)), player * _ROW
        half_width = tag.box_at(0, 0)[2]
        tag.draw(pen, tag.box_at(_NAMES - 8 - half_width, top + _BAR / 2))
        picture.paste(Image.fromarray(_bar(poses.state[:, player])), (_NAMES, top))

    length = len(poses.state) / poses.fps
    for time in MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(0, length):
        if time <= length:
            x, text = _NAMES + _WIDTH * time / length, f"{time:g} s"
            pen.line((x, axis - 4, x, axis + 2), "black")
            pen.text((x, axis + 4), text, "black", font_for(text, 13), "mt")
    return picture


def _bar(state: NDArray[np.int8]) -> NDArray[np.uint8]:
    """Where a column of pixels covers many steps, each state takes its share of the height."""
    samples = np.arange(_WIDTH * _BAR) * len(state) // (_WIDTH * _BAR)
    columns = np.sort(state[samples].reshape(_WIDTH, _BAR), axis=1)
    palette = np.array([ImageColor.getrgb(STATE_COLOURS[state]) for state in State], np.uint8)
    return palette[columns.T]
