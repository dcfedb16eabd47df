"""The `cpu` preset on real transcripts, by `dvc repro`.

    python -m benchmarks.accuracy FOLDER NAME [--seed N]

makes a study in FOLDER, and prints its test scores. Run it again to resume.
"""

import argparse
from pathlib import Path

from benchmarks.common import DATA
from benchmarks.studies import prepare_study, repro
from models.evaluation.metrics import summary_line
from pipeline.results.answers.outcome import OUTCOME, read_outcome
from pipeline.results.answers.table import read_predictions
from pipeline.talk.samples.questions import YOU
from stages import layout

# With five lines, a second epoch adds nothing on the validation games.
SHORT = {"model.max_tokens": 128, "train.epochs": 1}
FIVE_LINES = SHORT | {"samples.context_before": 5, "samples.context_after": 5}
# A line of ami is one short dialogue act, and its addressee depends on the nearest few.
AMI = {
    "samples.sti_lines": "all",
    "samples.context_before": 10,
    "samples.context_after": 10,
    "model.max_tokens": 64,
}
RUNS = {
    "werewolf": ("werewolf-youtube", "mpp", {}),
    "werewolf-5-lines": ("werewolf-youtube", "mpp", FIVE_LINES),
    "werewolf-online": ("werewolf-youtube", "mpp", SHORT | {"samples.online": True}),
    "ami": ("ami", "sti", AMI),
    "ami-text": ("ami", "sti", AMI | {"model.visual": "none"}),
    # Twice the samples, so one epoch has as many steps.
    "ami-everyone": ("ami", "sti", AMI | {"samples.everyone": True, "train.epochs": 1}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("name", choices=RUNS)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    corpus, task, settings = RUNS[arguments.name]
    study = arguments.folder / f"{arguments.name}-{arguments.seed}"
    prepare_study(study, DATA / corpus, "cpu", settings | {"train.seed": arguments.seed})
    repro(study)
    outcome = read_outcome(study / layout.EVALUATION / task / OUTCOME)
    print(outcome.selection)
    for name, scores in outcome.scores.items():
        line = summary_line(name, scores, synthetic=False)
        print(f"{line}, calibration error {scores['calibration_error']:.3f}")
    if corpus == "ami":
        answers = read_predictions(study / layout.EVALUATION / task / "predictions.parquet")
        right = [each.predicted == each.label for each in answers if YOU.search(each.text)]
        print(f"lines with you or your: accuracy {sum(right) / len(right):.1%} on {len(right)}")
        print("The keypoints of ami are synthetic: made from its gaze labels, with the arms still.")


if __name__ == "__main__":
    main()
