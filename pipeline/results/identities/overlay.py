"""The video again, with names and skeletons drawn on it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pipeline.base.progress import progress_bars
from pipeline.base.video.frames import sample_frames
from pipeline.base.video.writer import write_video
from pipeline.people.players.poses import PlayerPoses
from pipeline.people.players.table import Unnamed
from pipeline.results.identities.draw import FramePainter, blank_frame, frame_size

_LONGEST_SIDE = 1280


def write_overlay(
    path: Path, video: Path | None, poses: PlayerPoses, unnamed: Unnamed, names: Sequence[str]
) -> None:
    """A frame per step, so each skeleton stands on the very picture that it was found in."""
    size = frame_size(poses, unnamed)
    zoom = min(1, _LONGEST_SIDE / max(size))
    steps = len(poses.state)
    if video:
        frames = (
            Image.fromarray(image) for _, image in sample_frames(video, poses.fps, _LONGEST_SIDE)
        )
    else:
        frames = (blank_frame(size, zoom) for _ in range(steps))

    def drawn() -> Iterator[NDArray[np.uint8]]:
        for step, frame in zip(
            progress.track(range(steps), description="overlay"), frames, strict=False
        ):
            FramePainter(frame, zoom).draw_step(poses, unnamed, step, names)
            yield np.asarray(frame)

    with progress_bars() as progress:
        write_video(path, drawn(), poses.fps)
