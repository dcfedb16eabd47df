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
from pipeline.results.identities.draw import Canvas, blank_frame, frame_size

_EVEN_MOMENTS = 6
_MOMENTS = 12
_COLUMNS = 3
_TILE_SIDE = 520
_GAP = 4


@dataclass(frozen=True)
class Sheet:
    """The picture, and what turns a click on it into a time and a pixel of the frame."""

    picture: Image.Image
    times: list[float]
    columns: int
    pitch: tuple[int, int]  # from one tile to the next, in the picture's pixels
    zoom: float
    on_video: bool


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
) -> Sheet:
    steps = moments(summary, poses)
    times = [step / poses.fps for step in steps]
    frames = _video_frames(video, times) if video else []
    size = frames[0][1] if frames else frame_size(poses, unnamed)
    zoom = _TILE_SIDE / max(size)
    blank = blank_frame(size, zoom)
    width, height = blank.size
    columns = min(len(steps), _COLUMNS if width >= height else 2 * _COLUMNS)
    across, down = width + _GAP, height + _GAP

    picture = Image.new("RGB", (columns * across, -(-len(steps) // columns) * down), "white")
    for place, (step, time) in enumerate(zip(steps, times, strict=True)):
        tile = frames[place][0] if frames else blank.copy()
        canvas = Canvas(tile, zoom, coordinates=True)
        canvas.draw_unnamed(unnamed.at(step))
        canvas.draw_players(poses, step, summary.players)
        canvas.write_time(time)
        picture.paste(tile, (place % columns * across, place // columns * down))
    return Sheet(picture, times, columns, (across, down), zoom, bool(frames))


def _video_frames(video: Path, times: list[float]) -> list[tuple[Image.Image, tuple[int, int]]]:
    """Each frame shrunk to a tile, with its full size. The poses stand even if the video fails."""

    def shrunk() -> Iterator[tuple[Image.Image, tuple[int, int]]]:
        for pixels in frames_at(video, times):
            frame = Image.fromarray(pixels)
            width, height = (round(side * _TILE_SIDE / max(frame.size)) for side in frame.size)
            yield frame.resize((width, height), reducing_gap=2), frame.size

    try:
        return list(shrunk())
    except InputError as error:
        warn(f"{error} Its contact sheet shows skeletons only.")
        return []
