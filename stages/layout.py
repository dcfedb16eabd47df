"""Where the stages write, from the study's root. dvc.yaml lists the same paths."""

from pathlib import Path

PARAMS = Path("params.yaml")
DEMO = Path("data/demo")

WORK = Path("work")
CODE = WORK / "code"
SETTINGS = WORK / "settings"
SCAN = WORK / "scan"
TRAINING_MODELS = SCAN / "training-models.parquet"
FEATURE_MODELS = SCAN / "feature-models.parquet"
SPEECH_MODELS = SCAN / "speech-models.parquet"
MEDIA = SCAN / "media.parquet"
SPEECH = WORK / "speech"
POSE = WORK / "pose"
LIPS = WORK / "lips"
PLAYERS = WORK / "players"
TRANSCRIPTS = WORK / "transcripts.parquet"
SPLIT = WORK / "split.parquet"
SAMPLES = WORK / "samples.parquet"
WINDOWS = WORK / "windows.parquet"
FEATURES = WORK / "features"

RESULTS = Path("results")
MODEL = RESULTS / "model"
BASELINE = RESULTS / "baseline"
IDENTITIES = RESULTS / "identities"
FRAMES = RESULTS / "frames"  # faces: no output of DVC's, so that nothing pushes them
TRAINING = RESULTS / "train"
BASELINE_TRAINING = RESULTS / "train-baseline"
EVALUATION = RESULTS / "evaluate"
REPORT = RESULTS / "report.html"

# Written by `whom sweep`, and no output of DVC's, so nothing empties it.
SWEEPS = Path("sweeps")
