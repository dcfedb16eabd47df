"""The contact sheet: a few moments of a game, with names, skeletons and coordinates."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from pipeline.base.errors import InputError, warn
from pipeline.base.video.frames import frames_at
from pipeline.people.players.poses import PlayerPoses
from pipeline.people.players.table import GameSummary, Unnamed
from pipeline.results.identities.draw import (
    GROUND,
    FramePainter,
    chest_of,
    drawn_joints,
    frame_size,
)

_EVEN_MOMENTS = 6
_MOMENTS = 12
_SHEET_WIDTH = 1560
_MOST_PLAYERS_BY_COLUMNS = {3: 6, 2: 14}  # a larger group needs larger tiles for its names
_GAP = 4


@dataclass(frozen=True)
class ContactSheet:
    """Two layers, and what turns a click on them into a time and a pixel of the frame."""

    drawing: Image.Image  # names and skeletons on a clear ground
    frames: Image.Image | None  # the video's frames, and so the only layer with faces
    times: list[float]
    columns: int
    tile: tuple[int, int]  # a tile's size, in the picture's pixels
    pitch: tuple[int, int]  # from one tile to the next
    zoom: float
    unnamed: list[tuple[float, int, int]]  # the time and chest of each person who got no name


def moments(summary: GameSummary, poses: PlayerPoses) -> list[int]:
    """The steps to show: the first with a player, an even spread, and those in doubt."""
    steps = len(poses.state)
    first = int(np.argmax(poses.state.any(axis=1)))
    doubted = [min(round(time * poses.fps), steps - 1) for time in summary.doubt_times]
    chosen = {*doubted[: _MOMENTS - _EVEN_MOMENTS]}
    chosen |= {*np.linspace(first, steps - 1, _MOMENTS - len(chosen)).round().astype(int).tolist()}
    return sorted(chosen)


def contact_sheet(
    summary: GameSummary, poses: PlayerPoses, unnamed: Unnamed, video: Path | None
) -> ContactSheet:
    steps = moments(summary, poses)
    times = [step / poses.fps for step in steps]
    limits = _MOST_PLAYERS_BY_COLUMNS.items()
    columns = next((count for count, most in limits if len(summary.players) <= most), 1)
    side = _SHEET_WIDTH // columns
    pictures = _video_frames(video, times, side) if video else []
    size = pictures[0][1] if pictures else frame_size(poses, unnamed)
    zoom = side / max(size)
    width, height = tile = round(size[0] * zoom), round(size[1] * zoom)
    columns = min(len(steps), columns if width >= height else 2 * columns)
    across, down = width + _GAP, height + _GAP

    drawing = Image.new("RGBA", (columns * across, -(-len(steps) // columns) * down), "white")
    frames = Image.new("RGB", drawing.size, GROUND) if pictures else None
    for place, step in enumerate(steps):
        corner = (place % columns * across, place // columns * down)
        layer = Image.new("RGBA", tile)
        FramePainter(layer, zoom, coordinates=True).draw_step(poses, unnamed, step, summary.players)
        drawing.paste(layer, corner)
        if frames:
            frames.paste(pictures[place][0], corner)
    chests = [
        (time, x, y)
        for step, time in zip(steps, times, strict=True)
        for keypoints in unnamed.at(step)
        if drawn_joints(keypoints).any()
        for x, y in [np.clip(chest_of(keypoints), 0, size).round().astype(int).tolist()]
    ]
    return ContactSheet(drawing, frames, times, columns, tile, (across, down), zoom, chests)


def _video_frames(
    video: Path, times: list[float], longest_side: int
) -> list[tuple[Image.Image, tuple[int, int]]]:
    """Each frame shrunk to a tile, with its full size. The poses stand even if the video fails."""

    def shrunk() -> Iterator[tuple[Image.Image, tuple[int, int]]]:
        for pixels in frames_at(video, times):
            frame = Image.fromarray(pixels)
            width, height = (round(side * longest_side / max(frame.size)) for side in frame.size)
            yield frame.resize((width, height), reducing_gap=2), frame.size

    try:
        return list(shrunk())
    except InputError as error:
        warn(f"{error} Its contact sheet shows skeletons only.")
        return []
