"""A tiny synthetic corpus with every kind of file, and tiny random vision models."""

import json

import numpy as np

from pipeline.base.video.writer import write_video
from pipeline.corpus.types import Game
from pipeline.corpus.write import write_corpus_json, write_games
from pipeline.sources.demo.body import figure_keypoints

PLAYERS = ("Ann", "Bob", "Cy")
SEATS = (32, 96, 160)  # x; each player has a third of the frame
FPS, SECONDS, LINES = 10, 16, 6
SPLITS = {"one": "train", "two": "val", "three": "test", "four": "test"}


def line_start(line):
    return 2 + 2 * line


def make_corpus(root, splits=SPLITS, offset=0.0, benchmark=None):
    """Player `line % 3` speaks each line, and each line gives a sample of every task."""
    games = [
        Game(name, PLAYERS, split=split, pose_fps=2.5, pose_ids_are_players=True, offset=offset)
        for name, split in splits.items()
    ]
    write_games(root / "games.csv", games)
    write_corpus_json(root, synthetic=True, benchmark=benchmark)
    for folder in ("transcripts", "poses", "mvit"):
        (root / folder).mkdir()
    for seed, name in enumerate(splits):
        (root / "transcripts" / f"{name}.txt").write_text("".join(map(_line, range(LINES))))
        (root / "poses" / f"{name}.json").write_text(json.dumps(_poses()))
        rows = np.random.default_rng(seed).normal(size=(LINES, 3, 4)).astype("f4")
        np.save(root / "mvit" / f"{name}.npy", rows)
        paint_video(root / "videos" / f"{name}.mp4")
    return root


def paint_video(path, paint=lambda _time, _frame: None):
    """Frame n is grey level 40 + n, before `paint(time, frame)` changes it. Lossless."""
    frames = [np.full((64, 192, 3), 40 + n, np.uint8) for n in range(FPS * SECONDS)]
    for number, frame in enumerate(frames):
        paint(number / FPS, frame)
    write_video(path, frames, FPS, crf=0)


def _line(line):
    speaker, second, third = (PLAYERS[(line + step) % 3] for step in range(3))
    text = f"did you take it {second} ? i think he[{third}] is lying [To {second}]"
    return f"{speaker} (00:{line_start(line):02}): {text}\n"


def _poses():
    return [
        {
            "image_id": f"{step}.jpg",
            "idx": player,
            "keypoints": np.c_[figure_keypoints(np.array([x, 14]), 8), np.ones(17)]
            .ravel()
            .tolist(),
        }
        for step in range(int(2.5 * SECONDS))
        for player, x in enumerate(SEATS)
    ]


def tiny_vision_model(folder, family):
    """dinov2, clip (with its text tower, as released), or vit (a classifier, with no pooler)."""
    import torch
    import transformers

    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    vision = sizes | {"intermediate_size": 8, "image_size": 16, "patch_size": 8}
    torch.manual_seed(0)
    if family == "clip":
        text = sizes | {"intermediate_size": 8}
        config = transformers.CLIPConfig(text_config=text, vision_config=vision, projection_dim=6)
        model = transformers.CLIPModel(config)
    elif family == "vit":
        model = transformers.ViTForImageClassification(transformers.ViTConfig(**vision))
    else:
        model = transformers.Dinov2Model(transformers.Dinov2Config(**vision))
    model.save_pretrained(folder)
    kind = {"clip": "CLIP", "vit": "ViT", "dinov2": "Bit"}[family]
    side = {"height": 16, "width": 16}
    processor = {"image_processor_type": f"{kind}ImageProcessor", "size": side, "crop_size": side}
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return str(folder)
