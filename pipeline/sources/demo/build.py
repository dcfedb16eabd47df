"""Write the synthetic demo corpus."""

import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.base.files import atomic_folder
from pipeline.base.skeleton import JOINT
from pipeline.base.video.writer import write_video
from pipeline.corpus.types import Game
from pipeline.corpus.write import write_corpus_json, write_games
from pipeline.sources.demo.draw import FRAME_SIZE, draw_frame
from pipeline.sources.demo.scene import Scene, simulate_game
from pipeline.sources.demo.settings import DemoSettings
from pipeline.talk.transcripts.write import write_transcript

_POSE_FPS = 2.5
_VIDEO_FPS = 10
_RENDERED_LINES = 12  # about 40 seconds
_JITTER = 0.8  # pixels
_BOX_MARGIN = 25


def demo_scene(settings: DemoSettings, index: int) -> Scene:
    """The truth of the game in row `index` of games.csv. Rendered games come first."""
    rng = np.random.default_rng([settings.seed, index])
    if index < settings.rendered_games:
        return simulate_game(4 + index % 2, min(settings.lines, _RENDERED_LINES), _VIDEO_FPS, rng)
    return simulate_game(4 + index % 3, settings.lines, _POSE_FPS, rng)


def build_demo(folder: Path, settings: DemoSettings) -> None:
    """Replace `folder` with the corpus that these settings give."""
    with atomic_folder(folder) as corpus:
        games = [
            _write_game(corpus, settings, index, split)
            for index, split in enumerate(_splits(settings.games))
        ]
        write_games(corpus / "games.csv", games)
        write_corpus_json(corpus, synthetic=True)


def _splits(games: int) -> list[str]:
    """The first game is in test and the second in train, so that each has a video."""
    test = max(1, round(0.2 * games)) if games >= 2 else 0
    val = max(1, round(0.15 * games)) if games >= 3 else 0
    splits = ["train"] * (games - val - test) + ["val"] * val + ["test"] * test
    return splits[-1:] + splits[:-1]


def _write_game(corpus: Path, settings: DemoSettings, index: int, split: str) -> Game:
    name = f"game-{index + 1:02}"
    scene = demo_scene(settings, index)
    write_transcript(corpus / "transcripts" / f"{name}.txt", [turn.line for turn in scene.turns])
    if index < settings.rendered_games:
        frames = (draw_frame(zip(scene.outfits, poses, strict=True)) for poses in scene.keypoints)
        write_video(corpus / "videos" / f"{name}.mp4", frames, scene.fps)
        return Game(name, scene.names, split=split)
    results = alphapose_results(scene, np.random.default_rng([settings.seed, index, 1]))
    text = json.dumps(results, separators=(",", ":"))
    (corpus / "poses").mkdir(exist_ok=True)
    (corpus / "poses" / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), 1, mtime=0))
    return Game(name, scene.names, split=split, pose_fps=scene.fps)


def alphapose_results(scene: Scene, rng: np.random.Generator) -> list[dict[str, Any]]:
    """Track IDs are in no order, and whoever comes back has a new one."""
    frames, players, joints, _ = scene.keypoints.shape
    points = scene.keypoints + rng.normal(0, _JITTER, scene.keypoints.shape)
    confidence = rng.uniform(0.8, 0.95, (frames, players, joints, 1)).round(2)
    flat = np.concatenate([points.round(1), confidence], axis=-1).reshape(frames, players, -1)
    corner = points.min(axis=2) - _BOX_MARGIN
    boxes = np.concatenate([corner, points.max(axis=2) + _BOX_MARGIN - corner], axis=-1).round(1)

    ids = np.tile(rng.permutation(players) + 1, (frames, 1))
    halfway = (scene.absence.start + scene.absence.end) / 2
    ids[round(halfway * scene.fps) :, scene.absence.player] = players + 1
    nose_x = scene.keypoints[:, :, JOINT["nose"], 0]
    return [
        {
            "image_id": f"{frame}.jpg",
            "category_id": 1,
            "keypoints": flat[frame, player].tolist(),
            "score": 3.0,
            "box": boxes[frame, player].tolist(),
            "idx": int(ids[frame, player]),
        }
        for frame, player in np.argwhere((nose_x > 0) & (nose_x < FRAME_SIZE[0]))
    ]
