"""How far each figure's mouth is open, and the frames that show it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pipeline.sources.demo.draw import Image, draw_frame
from pipeline.sources.demo.scene import Scene
from pipeline.talk.transcripts.timing import display_ends

Mouths = NDArray[np.float64]  # (frame, player) from 0, shut, to 1

_SYLLABLES_A_SECOND = (3.0, 4.5)
# Listeners laugh, so a moving mouth is not always the speaker's.
_LAUGHS = 0.05  # the chance that one listener does so during one line


def simulate_mouths(
    scene: Scene, rng: np.random.Generator, loudness: NDArray | None = None
) -> Mouths:
    """With the `loudness` of each frame, a speaker's mouth follows it."""
    times = np.arange(len(scene.keypoints)) / scene.fps
    mouths = np.zeros(scene.keypoints.shape[:2])
    ends = display_ends([turn.line for turn in scene.turns])
    for turn, end in zip(scene.turns, ends, strict=True):
        during = (turn.line.start <= times) & (times < end)
        for player in range(len(scene.names)):
            if player == turn.speaker or rng.random() < _LAUGHS:
                syllables = (times[during] - turn.line.start) * rng.uniform(*_SYLLABLES_A_SECOND)
                widths = rng.uniform(0.5, 1, during.sum())
                mouths[during, player] = widths * np.sin(np.pi * syllables) ** 2
        if loudness is not None and turn.speaker is not None and during.any():
            heard = loudness.take(np.flatnonzero(during), mode="clip")
            mouths[during, turn.speaker] = heard / heard.max()
    return mouths


def draw_scene(scene: Scene, mouths: Mouths) -> Iterator[Image]:
    for poses, openings in zip(scene.keypoints, mouths, strict=True):
        yield draw_frame(zip(scene.outfits, poses, strict=True), mouths=openings)
