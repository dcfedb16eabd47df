"""Google's model files (Apache-2.0), taken once from its MediaPipe wheel and checked."""

from pathlib import Path

from pipeline.base.wheel_files import WheelFiles

LANDMARKS = "pose_landmark_full.tflite"
FACES = "face_detection_full_range_sparse.tflite"
_SHA256 = {
    LANDMARKS: "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    FACES: "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
}
# The package itself pins NumPy 1, so it is unpacked, never installed.
_FILES = WheelFiles("the pose models", "mediapipe==0.10.21", 36, _SHA256, "pose_models")


def model_folder(chosen: Path | None) -> Path:
    """The folder that holds the checked files: the user's own, or the cache, filled if need be."""
    return _FILES.folder(chosen)
