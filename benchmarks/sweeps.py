"""The paper's ablations on the paper's model, scaled down to a CPU.

    python -m benchmarks.sweeps FOLDER simulated|werewolf [--seeds N]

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
from pipeline.sources.demo.build import build_demo

PRESET = "paper-demo"
# In the demo, whoever is away is never meant, so the buffer would have nothing to do.
UNSEEN_SHARE, UNSEEN_STEPS = 0.15, 20  # of each player's time, in stretches of 8 s
WEREWOLF = {
    "model.visual": "none",
    "model.language_model": "google/bert_uncased_L-2_H-128_A-2",
    "model.max_tokens": 64,
    "train.warmup_epochs": 0,
    "train.epochs": 30,
    "train.select_by": "accuracy",
    "train.batch_size": 32,
    "train.language_learning_rate": 3e-4,
    "train.frozen_layers": 0,
}
STUDIES = {
    "simulated": ("sti", ["gaze", "permutation", "correction"], {}),
    "werewolf": ("mpp", ["permutation"], WEREWOLF),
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
            build_demo(partial, preset_with(PRESET, {"demo.rendered_games": 0}).demo)
            for seed, poses in enumerate(sorted((partial / "poses").iterdir())):
                hide_players(poses, np.random.default_rng(seed))
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("--seeds", default="1")
    options = parser.parse_args()
    task, sweeps, settings = STUDIES[options.study]
    is_simulated, study = options.study == "simulated", options.folder / options.study
    corpus = (
        simulated_corpus(options.folder / "games") if is_simulated else DATA / "werewolf-youtube"
    )
    prepare_study(study, corpus, PRESET, settings)
    for name in sweeps:
        command = ["sweep", name, "--seeds", options.seeds, "--task", task]
        subprocess.run([sys.executable, "-m", "stages", *command], cwd=study, check=True)


if __name__ == "__main__":
    main()
