"""How many people the built-in back end finds in photographs, and how well it places their joints.

python -m benchmarks.pose_quality
"""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from benchmarks.common import DATA
from pipeline.base.skeleton import UPPER_BODY, indices
from pipeline.people.pose.builtin.video import track_video

LARGE = 96**2  # COCO's own line between medium and large, in pixels of a person's outline
CORRECT = 0.2  # of the shoulder-to-hip length
FOUND = 0.5  # the median joint's error, in the same unit
UPPER = indices(*UPPER_BODY)
SHOULDERS = indices("left_shoulder", "right_shoulder")
HIPS = indices("left_hip", "right_hip")

# Each head's box as left, top, right, bottom in shares of the frame; model-labelled.
STILLS = {
    "sofa-4-people": [
        (0.07, 0.10, 0.20, 0.38),
        (0.28, 0.16, 0.39, 0.42),
        (0.58, 0.13, 0.69, 0.35),
        (0.81, 0.11, 0.95, 0.40),
    ],
    "table-a-6-people": [
        (0.08, 0.22, 0.25, 0.52),
        (0.25, 0.18, 0.35, 0.43),
        (0.44, 0.18, 0.56, 0.42),
        (0.63, 0.20, 0.73, 0.46),
        (0.85, 0.12, 0.94, 0.26),
        (0.84, 0.26, 1.00, 0.52),
    ],
    "table-b-6-people": [
        (0.04, 0.22, 0.20, 0.52),
        (0.21, 0.20, 0.33, 0.46),
        (0.39, 0.16, 0.50, 0.42),
        (0.59, 0.22, 0.68, 0.45),
        (0.72, 0.18, 0.785, 0.40),
        (0.785, 0.22, 0.93, 0.50),
    ],
    "table-c-6-people": [
        (0.04, 0.20, 0.20, 0.50),
        (0.27, 0.14, 0.39, 0.40),
        (0.45, 0.12, 0.55, 0.36),
        (0.65, 0.22, 0.74, 0.45),
        (0.76, 0.14, 0.85, 0.28),
        (0.77, 0.28, 0.93, 0.54),
    ],
}


def poses_in(image: Path, players: int) -> tuple[NDArray, tuple[int, int]]:
    tracks, degraded = track_video(image, players, 2.5, None, 1, lambda share: None)
    if degraded or tracks.size is None:
        raise SystemExit("The slow detector could not be downloaded.")
    return tracks.keypoints, tracks.size


def torso_length(truth: NDArray) -> float:
    """The mean over the sides on which both joints are labelled; NaN if there is none."""
    lengths = np.linalg.norm(truth[SHOULDERS] - truth[HIPS], axis=1)
    return float(np.nanmean(lengths)) if np.isfinite(lengths).any() else np.nan


def joint_errors(truths: list[NDArray], poses: NDArray) -> list[NDArray | None]:
    """Per person, the labelled upper-body joints' errors in torso lengths; None if not found."""
    errors = [
        [
            np.nan_to_num(np.linalg.norm(pose[:, :2] - truth, axis=1), nan=1e6)[UPPER][
                np.isfinite(truth[UPPER, 0])
            ]
            / torso_length(truth)
            for pose in poses
        ]
        for truth in truths
    ]
    cost = np.array([[np.median(error) for error in row] for row in errors]).clip(max=FOUND)
    pairs = dict(zip(*linear_sum_assignment(cost.reshape(len(truths), -1)), strict=True))
    return [
        errors[person][pairs[person]]
        if person in pairs and cost[person, pairs[person]] < FOUND
        else None
        for person in range(len(truths))
    ]


def score_coco(half: int) -> NDArray:
    """People, people found, joints, joints of those found, and joints placed correctly."""
    folder = DATA / "coco-keypoints"
    labels = json.loads((folder / "person_keypoints.json").read_text())
    people = defaultdict(list)
    for person in labels["annotations"]:
        if person["num_keypoints"]:
            people[person["image_id"]].append(person)
    counts = np.zeros(5, int)
    for image in sorted(labels["images"], key=lambda image: image["id"])[half::2]:
        truths = []
        for person in people[image["id"]]:
            points = np.reshape(person["keypoints"], (-1, 3))
            truth = np.where(points[:, 2:] > 0, points[:, :2], np.nan)
            if person["area"] >= LARGE and torso_length(truth) > 0:
                truths.append(truth)
        if not truths:
            continue
        poses, _ = poses_in(folder / "images" / image["file_name"], len(people[image["id"]]))
        for truth, errors in zip(truths, joint_errors(truths, poses), strict=True):
            counts += (1, 0, np.isfinite(truth[UPPER, 0]).sum(), 0, 0)
            if errors is not None:
                counts += (0, 1, 0, len(errors), (errors <= CORRECT).sum())
    return counts


def skeletons_per_head(image: Path) -> tuple[list[int], int]:
    """For one of the stills: the skeletons on each person, and those on nobody."""
    heads = np.array(STILLS[image.stem])
    poses, size = poses_in(image, len(heads))
    centres = np.nanmean(poses[:, indices("nose", "left_ear", "right_ear"), :2], 1) / size
    within = ((centres[:, None] >= heads[:, :2]) & (centres[:, None] < heads[:, 2:])).all(-1)
    return within.sum(0).tolist(), int((~within.any(1)).sum())


def main() -> None:
    halves = {"tuning half": score_coco(0), "other half": score_coco(1)}
    print("| images | people | recall | joints correct, of those found | of all |")
    print("|---|---|---|---|---|")
    for name, counts in (halves | {"all": sum(halves.values())}).items():
        people, found, joints, joints_found, correct = counts
        shares = found / people, correct / joints_found, correct / joints
        print(f"| {name} | {people} | {' | '.join(f'{share:.1%}' for share in shares)} |")
    print("\n| still | found | with two skeletons | on nobody |\n|---|---|---|---|")
    for name in STILLS:
        on_each, stray = skeletons_per_head(DATA / "stills" / f"{name}.png")
        found, doubled = sum(n > 0 for n in on_each), sum(n > 1 for n in on_each)
        print(f"| {name} | {found} of {len(on_each)} | {doubled} | {stray} |")


if __name__ == "__main__":
    main()
