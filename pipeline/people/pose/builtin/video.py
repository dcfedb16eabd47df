"""The built-in back end on one video."""

from array import array
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import JOINTS
from pipeline.base.video.frames import Image, probe, sample_frames
from pipeline.people.pose.appearance import FEATURES
from pipeline.people.pose.builtin.finder import Finder
from pipeline.people.pose.builtin.follower import Follower
from pipeline.people.pose.builtin.landmarks import Pose
from pipeline.people.pose.builtin.model_files import model_folder
from pipeline.people.pose.geometry import bounding_boxes
from pipeline.people.pose.picture import LONGEST_SIDE, Picture
from pipeline.people.pose.tracks import Tracks

_MIN_BOX_CONFIDENCE = 0.3  # of a joint that the box must hold


def track_video(
    path: Path,
    players: int,
    fps: float,
    models: Path | None,
    threads: int,
    report: Callable[[float], None],
) -> tuple[Tracks, bool]:
    """The tracks, and whether the slow detector was wanted but could not be had."""
    info = probe(path)
    steps = info.steps(fps)
    cv2.setNumThreads(1)
    finder = _finder(models, max(1, min(4, threads // 2)))
    finder.without_slow_detector = False
    follower = Follower(finder, max(1, players), fps)
    step_of, track_of = array("i"), array("i")
    keypoints, boxes, appearances = array("f"), array("f"), array("f")
    for step, image in _prefetched(sample_frames(path, fps, LONGEST_SIDE, threads)):
        picture = Picture(image)
        scale = np.array([info.width / picture.width, info.height / picture.height], np.float32)
        for person in follower.advance(picture):
            points, box = _visible_part(person.pose, picture)
            points[:, :2] *= scale
            step_of.append(step)
            track_of.append(person.track)
            keypoints.frombytes(points.tobytes())
            boxes.frombytes((box * np.tile(scale, 2)).tobytes())
            appearances.frombytes(person.appearance.tobytes())
        report((step + 1) / steps)
    tracks = Tracks(
        fps=float(fps),
        steps=steps,
        step=np.frombuffer(step_of, np.int32),
        track=np.frombuffer(track_of, np.int32),
        box=np.frombuffer(boxes, np.float32).reshape(-1, 4),
        keypoints=np.frombuffer(keypoints, np.float32).reshape(-1, len(JOINTS), 3),
        appearance=np.frombuffer(appearances, np.float32).reshape(-1, FEATURES),
        size=(info.width, info.height),
        cuts=tuple(follower.cuts),
    )
    return tracks, finder.without_slow_detector


@cache
def _finder(models: Path | None, threads: int) -> Finder:
    return Finder(model_folder(models), threads)


def _visible_part(pose: Pose, picture: Picture) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The keypoints without the model's guesses beyond the frame, and a box round what shows."""
    points = pose.keypoints.copy()
    points[~picture.contains(points[:, :2])] = np.nan
    x, y, size = pose.head
    head = [(x - 0.6 * size, y - 0.9 * size), (x + 0.6 * size, y + 0.9 * size)]
    shown = np.vstack([points[points[:, 2] > _MIN_BOX_CONFIDENCE, :2], head])
    return points, bounding_boxes(shown.clip(0, (picture.width, picture.height)))


def _prefetched(frames: Iterator[tuple[int, Image]]) -> Iterator[tuple[int, Image]]:
    """Decodes the next frame meanwhile, which puts any idle core to use."""
    with ThreadPoolExecutor(1) as decoder:
        coming = decoder.submit(next, frames, None)
        while frame := coming.result():
            coming = decoder.submit(next, frames, None)
            yield frame
