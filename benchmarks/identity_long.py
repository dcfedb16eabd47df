"""Identity and CPU time on hours of synthetic, badly broken tracks without appearance.

`python -m benchmarks.identity_long`. Six players sit shoulder to shoulder and sway. Their tracks
break every few seconds, IDs are reused, and there are strays, passers-by and a poster.
"""

import time

import numpy as np

from benchmarks.identity import HEADER, score
from benchmarks.identity_scenes import NOBODY
from pipeline.people.pose.geometry import bounding_boxes
from pipeline.people.pose.tracks import Tracks
from pipeline.sources.demo.body import figure_keypoints

PLAYERS = 6
_HEAD = 50  # pixels; shoulders are 90 wide
_SEAT_PITCH = 135
_IDS = 40


def simulate(minutes: float, fps: float, seed: int) -> tuple[Tracks, np.ndarray]:
    rng = np.random.default_rng(seed)
    steps = round(minutes * 60 * fps)
    parts = []
    taken = np.zeros((_IDS, steps), bool)

    def add(person: int, start: int, x: np.ndarray, y: float, size: float, jitter: float) -> None:
        step = np.arange(start, min(steps, start + len(x)))
        points = figure_keypoints(np.column_stack([x, np.full(len(x), y)])[: len(step)], size)
        points += rng.normal(0, jitter, points.shape)
        joints = np.concatenate([points, rng.uniform(0.5, 1, (len(step), 17, 1))], axis=-1)
        track = rng.choice(np.flatnonzero(~taken[:, step].any(axis=1)))
        taken[track, step] = True
        parts.append((step, np.full(len(step), track), joints, np.full(len(step), person)))

    add(NOBODY, 0, np.full(steps, 520), 90, 30, 0.3)
    seconds = np.arange(steps) / fps
    for player in range(PLAYERS):
        sway = sum(12 * np.sin(seconds / pace + rng.uniform(0, 7)) for pace in (1.1, 5.3, 47))
        x, size, start = 250 + _SEAT_PITCH * player + sway, _HEAD * rng.uniform(0.9, 1.1), 0
        while start < steps:
            seen = round((1 + rng.exponential(10)) * fps)
            add(player, start, x[start : start + seen], 250, size, 4)
            start += seen + round(rng.exponential(40 if rng.random() < 0.02 else 1.5) * fps)
    for start in rng.integers(0, steps, round(4 * minutes)):
        add(
            NOBODY,
            start,
            np.full(rng.integers(1, 4), rng.uniform(0, 1280)),
            rng.uniform(50, 600),
            rng.uniform(12, 30),
            4,
        )
    for start in rng.integers(0, steps, round(minutes / 4)):
        add(NOBODY, start, np.linspace(0, 1280, round(6 * fps)), 130, 42, 4)

    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    step, track, joints, truth = (column[order] for column in columns)
    keypoints = joints.astype(np.float32)
    ids = step.astype(np.int32), track.astype(np.int32)
    return Tracks(fps, steps, *ids, bounding_boxes(keypoints), keypoints), truth


def main() -> None:
    print(HEADER)
    for seed, (minutes, fps) in enumerate([(18, 2.5), (180, 2.5), (18, 30)], 100):
        tracks, truth = simulate(minutes, fps, seed)
        began = time.process_time()
        result = score(tracks, PLAYERS, truth, int((truth != NOBODY).sum()))
        spent = time.process_time() - began
        print(result.row(f"{minutes} minutes at {fps} fps, in {spent:.1f} CPU seconds"), flush=True)


if __name__ == "__main__":
    main()
