"""How much of a long video seated people are named: `python -m benchmarks.identity_seated`.

The video is composed: four real heads of Pointing'04 side by side, turned as the gaze labels of a
35-minute AMI meeting say. Nobody leaves their chair, so the truth is where a face is.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.common import DATA
from benchmarks.composed import TILE, directions, frames
from benchmarks.single_file import tracks_for
from pipeline.base.machine import Machine
from pipeline.base.skeleton import GAZE, indices
from pipeline.base.video.writer import write_video
from pipeline.corpus.types import Game
from pipeline.people.players.identify import NOBODY, identify
from pipeline.people.pose.settings import PoseSettings
from pipeline.sources.labelled.ami_files import read_meetings
from pipeline.sources.labelled.published import open_published

MEETING, TARGET = "IS1001b", 0.98


def named_shares(folder: Path, cast: Sequence[int], minutes: float) -> tuple[np.ndarray, int]:
    """The share of steps at which each person has their own name, and the poses named wrongly."""
    with open_published(DATA / "sources" / "ami-annotations.zip") as published:
        meeting = next(one for one in read_meetings(published) if one.name == MEETING)
    settings = PoseSettings()
    turned = directions(meeting, "arc", np.random.default_rng(0))
    turned = turned[: round(60 * minutes * settings.fps)]
    write_video(video := folder / "seated.mp4", frames(list(cast), turned), settings.fps)
    tracks = tracks_for(video, len(cast), settings, Machine(workers=1))
    player = identify(tracks, Game("seated", tuple("ABCD")), ()).player
    right = player == np.nanmean(tracks.keypoints[:, indices(*GAZE), 0], axis=1) // TILE[0]
    shares = np.bincount(player[right], minlength=len(cast)) / tracks.steps
    return shares, int((~right & (player != NOBODY)).sum())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=35)
    parser.add_argument("--heads", type=int, nargs=4, default=(9, 11, 13, 15), help="from 0 to 19")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shares, wrong = named_shares(Path(folder), options.heads, options.minutes)
    print("named:", *(f"{share:.1%}" for share in shares), f"and {wrong} poses wrongly")
    print(f"{time.process_time():.0f} CPU seconds")
    return int(shares.min() < TARGET)


if __name__ == "__main__":
    sys.exit(main())
