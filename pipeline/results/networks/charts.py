"""The report's other figures: a timeline of turns and replies, and the contrasts."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from pipeline.results.identities.fonts import shortened
from pipeline.results.networks.canvas import BLUE, GREY, INK, Canvas, width_of

UNANSWERED = 0.3  # a question is listed as unanswered below this probability, if it has no reply
_ORANGE, _FAINT = "#d55e00", "#e6e9ed"
_WIDTH, _LANE, _MARGIN = 520, 16, 10


def unanswered(questions: pd.DataFrame) -> pd.DataFrame:
    return questions[(questions["answered"] < UNANSWERED) & questions["answer_line"].isna()]


def draw_timeline(
    title: str,
    events: pd.DataFrame,
    people: Sequence[str],
    questions: pd.DataFrame,
    parts: Sequence[str],
) -> Canvas:
    """A lane for each person. Without times, the lines are evenly spaced."""
    is_timed = events["start"].notna().all()
    start = (events["start"] / 60 if is_timed else events["event"]).to_numpy(float)
    end = np.append(start[1:], start[-1] + (0.03 if is_timed else 1))
    end = np.where(events["end"].notna(), events["end"] / 60, np.maximum(start, end))
    left, bottom = width_of(list(map(shortened, people))) + 2 * _MARGIN, 48
    top = bottom + _LANE * len(people)
    canvas = Canvas(left + _WIDTH + 2 * _MARGIN, top + 34)

    def x(time: float) -> float:
        return left + _WIDTH * (time - start.min()) / max(end.max() - start.min(), 1e-9)

    lanes = {name: top - _LANE * (row + 0.5) for row, name in enumerate(people)}
    canvas.text((_MARGIN, top + 24), title)
    for name, y in lanes.items():
        canvas.text((left - _MARGIN, y), shortened(name), "right")
        canvas.box(left, y - 0.25, _WIDTH, 0.5, _FAINT)
    _draw_ticks(canvas, start.min(), end.max(), x, bottom)
    part = events[list(parts)].fillna("").agg(", ".join, axis=1) if parts else pd.Series()
    changes = np.flatnonzero(part != part.shift()).tolist()
    for at in changes if len(changes) <= 12 else ():
        canvas.box(x(start[at]), bottom, 0.5, top - bottom + 14, INK)
        canvas.text((x(start[at]) + 3, top + 8), shortened(part.iloc[at]))
    marks, open_lines = {}, set(unanswered(questions)["line"].dropna())
    for at, event in enumerate(events.itertuples()):
        if event.speaker in lanes:
            y, first, last = lanes[event.speaker], x(start[at]), x(end[at])
            canvas.box(first, y - 3, max(last - first, 0.3), 6, GREY)
            marks[event.line] = first, last, y
    for event in events.dropna(subset="replies_to").itertuples():
        if event.line in marks and event.replies_to in marks:
            (first, _, y), (_, last, other_y) = marks[event.line], marks[event.replies_to]
            canvas.line(np.array([min(last, first), other_y]), np.array([first, y]), 0.45, BLUE)
    for line in open_lines & marks.keys():
        canvas.disc(marks[line][1:], 2, _ORANGE)
    key = (
        "Grey: speech. Blue: a reply, from the line that it answers. Orange: a question with none."
    )
    canvas.text((left, 10), key)
    canvas.text((left + _WIDTH, bottom - 22), "minutes" if is_timed else "lines", "right")
    return canvas


def draw_contrasts(title: str, rows: pd.DataFrame) -> Canvas:
    """Each difference with its interval, in percentage points."""
    labels = [
        f"{row.measure}: {shortened(row.second)} − {shortened(row.first)}"
        for row in rows.itertuples()
    ]
    left, bottom, width = width_of(labels) + 2 * _MARGIN, 36, 260
    top = bottom + _LANE * len(rows)
    canvas = Canvas(left + width + 2 * _MARGIN, top + 22)
    low, high = min(100 * rows["low"].min(), -1), max(100 * rows["high"].max(), 1)

    def x(value: float) -> float:
        return left + width * (value - low) / (high - low)

    canvas.text((_MARGIN, top + 12), title)
    _draw_ticks(canvas, low, high, x, bottom)
    canvas.box(x(0) - 0.25, bottom, 0.5, top - bottom, INK)
    for place, (label, row) in enumerate(zip(labels, rows.itertuples(), strict=True)):
        y = top - _LANE * (place + 0.5)
        canvas.text((left - _MARGIN, y), label, "right")
        canvas.box(x(100 * row.low), y - 0.6, x(100 * row.high) - x(100 * row.low), 1.2, BLUE)
        canvas.disc((x(100 * row.difference), y), 2.5, BLUE)
    canvas.text((left + width / 2, 10), "percentage points, with 95% intervals", "center")
    return canvas


def _draw_ticks(
    canvas: Canvas, low: float, high: float, x: Callable[[float], float], bottom: float
) -> None:
    canvas.box(x(low), bottom, x(high) - x(low), 0.5, INK)
    for tick in MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(low, high):
        if low <= tick <= high:
            canvas.box(x(tick) - 0.25, bottom - 3, 0.5, 3, INK)
            canvas.text((x(tick), bottom - 10), f"{tick:g}".replace("-", "−"), "center")
