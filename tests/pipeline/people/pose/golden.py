"""What each method gives on fixed inputs, recorded under the version that keys stored poses.

After raising a number in versions.py, record that version's results:
`python -m tests.pipeline.people.pose.golden`. A file that exists is never written again.
"""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.common import DATA
from benchmarks.single_file import tracks_for
from pipeline.base.machine import Machine, load_machine
from pipeline.base.skeleton import UPPER_BODY, indices
from pipeline.base.video.frames import sample_frames
from pipeline.people.pose.appearance import BINS
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.versions import METHOD_VERSIONS
from tests.pipeline.base.video.clips import counting, encode
from tests.pipeline.people.pose.files import cartoon, entry, install, results

FOLDER = Path(__file__).with_name("golden_results")
# Processors round sums and convert colours differently. These allow for other network
# kernels, and for noise of a grey level or two. All else must be equal.
TOLERANCES = {"upper_body": 4.0, "box": 4.0, "confidence": 0.08, "colours": 0.06}
SHARE_THAT_MAY_DIFFER = {"builtin-filmed": 0.15}  # one person of the four


def summary(tracks):
    found = {
        "steps": tracks.steps,
        "size": list(tracks.size or ()),
        "cuts": list(tracks.cuts),
        "step": tracks.step,
        "track": tracks.track,
        "box": tracks.box,
        "upper_body": tracks.keypoints[:, indices(*UPPER_BODY), :2],
        "confidence": tracks.keypoints[:, :, 2],
    }
    if tracks.appearance is not None:
        # Three fixed mixtures of each region's histogram, each of length 1, stand for the whole.
        mixtures = np.cos(np.outer(np.arange(BINS) + 0.5, [1, 5, 13]) * np.pi / BINS) / 4
        found["colours"] = tracks.appearance.reshape(len(tracks.step), -1, BINS) @ mixtures
    return {key: np.round(np.array(value, float), 3).ravel() for key, value in found.items()}


def lossless(path, frames):
    """FFV1, since what a lossy encoder gives differs between its versions."""
    return encode(path, frames, np.arange(len(frames)) / 2.5, "ffv1")


def builtin(video, players):
    machine = Machine(workers=1, pose_models=load_machine().pose_models)
    return summary(tracks_for(video, players, PoseSettings(), machine))


def builtin_drawn(folder, _):
    """A walk, an arrival, a change of clothes on the spot, and a cut."""
    plan = [{0: 150}, {0: 165}, {0: 180, 1: 480}, {0: 180, 1: 480}, {0: 180, 2: 480}]
    frames = [*map(cartoon, plan), cartoon({0: 320}) // 3 * 2]
    return builtin(lossless(folder / "v.mkv", frames), 1)


def builtin_filmed(folder, data):
    """Four real people and their posters; one is hidden, which calls on the slow detector."""
    steps = sample_frames(data / "video/four-people.mp4", 2.5)
    frames = [image for _, (_, image) in zip(range(8), steps, strict=False)]
    for image in frames[2:7]:
        image[200:, 450:700] = (90, 60, 40)
    found = builtin(lossless(folder / "v.mkv", frames), 4)
    # A hidden wrist can jump by 60 pixels from one processor to the next, and the box with it.
    found["upper_body"] = found["upper_body"].reshape(-1, len(UPPER_BODY), 2)[:, :-4].ravel()
    del found["box"]
    return found


def pose_file(folder):
    """IDs, two without any who draw near, a repeated ID, missing joints, an empty last frame."""
    entries = [entry(frame, 40, idx=3, box=[1, 2, 30, 40]) for frame in (0, 1, 4)]
    entries += [entry(frame, x) for frame in range(4) for x in (200 + 20 * frame, 500 - 50 * frame)]
    entries += [entry(4, 90, points=26, idx=3), entry(9, 320), entry(11, keypoints=[])]
    entries[0]["keypoints"][:6] = [0, 0, 0, None, 1, 1]
    entries[1]["keypoints"][35] = entries[2]["keypoints"][23] = 0.2
    return results(folder / "p.json", entries)


def results_file(folder, _):
    return summary(tracks_for(pose_file(folder), 2, PoseSettings(), Machine(workers=1), 2.5))


def appearance(folder, _):
    frames = [cartoon({0: 60, 1: 240, 2: 450})] * 3 + [cartoon({3: 330})[::-1] // 2] * 9
    video = lossless(folder / "v.mkv", [cv2.blur(image, (9, 9)) for image in frames])
    return summary(tracks_for(pose_file(folder), 2, PoseSettings(), Machine(workers=1), 2.5, video))


def alphapose(folder, _):
    """Which frames it is given, and the flags that shape its results. It is the stand-in."""
    video = counting(folder / "v.mp4")
    tracks = tracks_for(video, 1, PoseSettings(backend="alphapose"), install(folder / "ap"))
    found = summary(tracks)
    del found["colours"]
    flags = json.loads((folder / "ap/arguments").read_text())
    return found | {f"--{flag}": np.array([1.0]) for flag in flags if flag not in ("sp", "qsize")}


CASES = {
    "builtin-drawn": builtin_drawn,
    "builtin-filmed": builtin_filmed,
    "results": results_file,
    "appearance": appearance,
    "alphapose": alphapose,
}


def file_of(case):
    return FOLDER / f"{case}.v{METHOD_VERSIONS[case.partition('-')[0]]}.json"


def differences(found, case):
    """The parts of `found` that are not as recorded."""
    recorded = json.loads(file_of(case).read_text())

    def agrees(key):
        if key not in found or key not in recorded or len(found[key]) != len(recorded[key]):
            return False
        rough = key in TOLERANCES and (case.startswith("builtin") or key == "colours")
        tolerance = TOLERANCES[key] if rough else 0.002
        close = np.isclose(found[key], np.array(recorded[key], float), 0, tolerance, equal_nan=True)
        return (~close).sum() <= rough * SHARE_THAT_MAY_DIFFER.get(case, 0) * len(close)

    return [key for key in sorted({*found, *recorded}) if not agrees(key)]


def record():
    for case, run in CASES.items():
        if not file_of(case).exists():
            with TemporaryDirectory() as folder:
                os.environ["WHOM_CACHE"] = folder
                found = run(Path(folder), DATA)
            lines = (f'"{key}": {json.dumps(values.tolist())}' for key, values in found.items())
            file_of(case).write_text("{\n" + ",\n".join(lines).replace("NaN", "null") + "\n}\n")


if __name__ == "__main__":
    record()
