"""The paper's ablations on the paper's model, scaled down to a CPU.

    python -m benchmarks.sweeps FOLDER werewolf|ami|simulated [--seeds N]

makes a study in FOLDER, and prints each table. Run it again to resume.
"""

import argparse
import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.common import DATA
from benchmarks.samples import preset_with
from benchmarks.studies import prepare_study
from pipeline.base.files import atomic_folder
from pipeline.corpus.write import write_corpus_json
from pipeline.sources.demo.build import build_demo

# In the demo, whoever is away is never meant, so the buffer would have nothing to do.
UNSEEN_SHARE, UNSEEN_STEPS = 0.15, 20  # of each player's time, in stretches of 8 s
FUSION = """rows:
  fusion: {}
  language alone: {model.visual: none}
  windows shuffled: {windows.shuffled: true}
"""
# At its full width, the network stays at chance from AMI's poses through 50 epochs of warm-up.
SMALL_NETWORK = preset_with("paper-demo", {}).model.paper.model_dump(exclude_defaults=True)
AMI_SETTINGS = {
    "samples.sti_lines": "all",
    "model.max_tokens": 64,
    **{f"model.paper.{size}": value for size, value in SMALL_NETWORK.items()},
    "train.warmup_epochs": 200,
    "train.batch_size": 16,
}
STUDIES = {
    "werewolf": ("paper-cpu", {}, "mpp", ["context", "permutation"]),
    "ami": ("paper-cpu", AMI_SETTINGS, "sti", ["fusion.yaml"]),
    "simulated": ("paper-demo", {}, "sti", ["gaze", "permutation", "correction"]),
}


def hide_players(poses: Path, rng: np.random.Generator) -> None:
    """As when someone leans out of the picture, and goes on talking. All are seen at first."""
    entries = json.loads(gzip.decompress(poses.read_bytes()))
    places = [(int(Path(e["image_id"]).stem) // UNSEEN_STEPS, e["idx"]) for e in entries]
    is_unseen = rng.random(np.max(places, axis=0) + 1) < UNSEEN_SHARE
    is_unseen[0] = False
    kept = [entry for entry, place in zip(entries, places, strict=True) if not is_unseen[place]]
    poses.write_bytes(gzip.compress(json.dumps(kept).encode(), 1, mtime=0))


def simulated_corpus(folder: Path) -> Path:
    if not folder.exists():
        with atomic_folder(folder) as partial:
            build_demo(partial, preset_with("paper-demo", {"demo.rendered_games": 0}).demo)
            for seed, poses in enumerate(sorted((partial / "poses").iterdir())):
                hide_players(poses, np.random.default_rng(seed))
    return folder


def corpus_of(study: str, folder: Path) -> Path:
    if study == "werewolf":
        return DATA / "werewolf-youtube"
    if study == "simulated":
        return simulated_corpus(folder / "games")
    if not (folder / "ami").exists():
        # Links, beside a corpus.json that says that the keypoints are simulated.
        with atomic_folder(folder / "ami") as partial:
            for entry in (DATA / "ami").iterdir():
                (partial / entry.name).symlink_to(entry)
            write_corpus_json(partial, synthetic_poses=True)
    return folder / "ami"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("--seeds", default="1")
    options = parser.parse_args()
    preset, settings, task, sweeps = STUDIES[options.study]
    study = options.folder / options.study
    prepare_study(study, corpus_of(options.study, options.folder / "corpora"), preset, settings)
    if "fusion.yaml" in sweeps:
        (study / "fusion.yaml").write_text(FUSION, encoding="utf-8")
    for name in sweeps:
        command = ["sweep", name, "--seeds", options.seeds, "--task", task]
        subprocess.run([sys.executable, "-m", "stages", *command], cwd=study, check=True)


if __name__ == "__main__":
    main()
