"""Whether lips give each speaker the right body in synthetic games, and what they cost.

    python -m benchmarks.lips games [--games 20] [--lines 30]
    python -m benchmarks.lips time VIDEO TRANSCRIPT

`games` draws only the frames that lips ask for, and takes simulated keypoints for poses, so it
tests the face mesh and the assignment. `time` runs `pose` and lips on one thread, in CPU seconds.
"""

import argparse
import json
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.single_file import tracks_for
from pipeline.base.errors import muted
from pipeline.base.machine import Machine
from pipeline.base.video.frames import Image
from pipeline.corpus.types import Game
from pipeline.inputs.recording import Details, read_recording
from pipeline.inputs.speaking import turns_by_game
from pipeline.people.lips.identify import identify_with_lips
from pipeline.people.lips.mouths import measure_mouths, mouths_for
from pipeline.people.lips.stretches import choose_stretches
from pipeline.people.lips.table import Mouth
from pipeline.people.players.identify import NOBODY, identify
from pipeline.people.pose.results import read_results
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.tracks import Tracks
from pipeline.sources.demo.build import alphapose_results
from pipeline.sources.demo.draw import draw_frame
from pipeline.sources.demo.mouths import simulate_mouths
from pipeline.sources.demo.scene import Scene, simulate_game
from pipeline.talk.transcripts.anonymise import anonymise

MACHINE = Machine(workers=1)
VIDEO_FPS, POSE_FPS = 10, 2.5


def seen_in(scene: Scene, folder: Path, rng: np.random.Generator) -> tuple[Tracks, list[Mouth]]:
    openings = simulate_mouths(scene, rng)

    def images_at(times: Iterable[float]) -> Iterator[Image]:
        for frame in (int(moment * scene.fps) for moment in times):
            figures = zip(scene.outfits, scene.keypoints[frame], strict=True)
            yield draw_frame(figures, mouths=openings[frame])

    sampled = replace(scene, fps=POSE_FPS, keypoints=scene.keypoints[:: int(VIDEO_FPS / POSE_FPS)])
    (path := folder / "poses.json").write_text(json.dumps(alphapose_results(sampled, rng)))
    tracks, game = read_results(path, POSE_FPS), Game("game", scene.names)
    utterances = anonymise([turn.line for turn in scene.turns], game, (), path)
    turns = turns_by_game([game], utterances)[game.name]
    stretches = choose_stretches(turns, tracks.steps / tracks.fps)
    return tracks, measure_mouths(images_at, tracks, stretches, MACHINE)


def outcomes(scene: Scene, tracks: Tracks, mouths: list[Mouth], order: list[int]) -> list[str]:
    """`order` gives the seat of each place on a shuffled roster."""

    def named(seats: list[int], by_lips: bool) -> tuple[np.ndarray, bool]:
        game = Game("game", tuple(scene.names[seat] for seat in seats), order_by_lips=by_lips)
        heard = [replace(mouth, speaker=seats.index(mouth.speaker)) for mouth in mouths]
        found = identify_with_lips(tracks, game, (), heard)
        return np.array([*seats, NOBODY])[found.player], any(one.is_grave for one in found.doubts)

    truth = identify(tracks, Game("game", scene.names), ()).player
    seats, flagged = named(order, by_lips=True)
    if (seats == truth).all():
        outcome = "every speaker right"
    elif flagged and ((seats == truth) | (seats == NOBODY)).all():
        outcome = "some flagged, and the rest right"
    else:
        outcome = "wrong"
    return [
        outcome,
        *["true order disputed"] * named(sorted(order), by_lips=False)[1],
        *["reversed order caught"] * named(sorted(order)[::-1], by_lips=False)[1],
    ]


def score_games(folder: Path, games: int, lines: int) -> None:
    counts: Counter[str] = Counter()
    for seed in range(games):
        rng = np.random.default_rng(seed)
        scene = simulate_game(4 + seed % 3, lines, VIDEO_FPS, rng)
        order = rng.permutation(len(scene.names)).tolist()
        with muted():
            found = outcomes(scene, *seen_in(scene, folder, rng), order)
        print(f"game {seed + 1}, {len(order)} players: {'; '.join(found)}", flush=True)
        counts.update(found)
    for outcome, count in counts.items():
        print(f"{outcome}: {count} of {games}")


def time_beside_pose(video: Path, transcript: Path) -> None:
    recording = read_recording(transcript, Details(video=video))
    game = recording.game
    began = time.process_time()
    tracks = tracks_for(video, len(game.players), PoseSettings(), MACHINE)
    posed = time.process_time()
    turns = turns_by_game([game], recording.utterances)[game.name]
    identify_with_lips(tracks, game, (), mouths_for(video, tracks, turns, MACHINE))
    pose, lips = posed - began, time.process_time() - posed
    print(f"pose {pose:.1f} s, lips {lips:.1f} s: {lips / pose:.2f} of pose")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("games", "time"))
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--lines", type=int, default=30)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["WHOM_CACHE"] = folder
        if options.what == "games":
            score_games(Path(folder), options.games, options.lines)
        else:
            time_beside_pose(*options.files)


if __name__ == "__main__":
    main()
