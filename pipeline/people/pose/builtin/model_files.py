"""Where the networks for poses and lips come from. All are under Apache-2.0."""

from functools import cache
from pathlib import Path

from pipeline.base.errors import InputError
from pipeline.base.files import copy_file
from pipeline.base.hub import HubModel
from pipeline.base.wheel_files import WheelFiles

LANDMARKS = "pose_landmark_full.tflite"
FACES = "face_detection_full_range_sparse.tflite"
_MESH = "face_landmark.tflite"
_SHA256 = {
    LANDMARKS: "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    FACES: "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
}
_MESH_SHA256 = {_MESH: "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814"}
# Google's package pins NumPy 1, so it is unpacked, never installed.
_WHEEL = "mediapipe==0.10.21"
_POSE_FILES = WheelFiles("the pose models", _WHEEL, 36, _SHA256, "pose_models")
_MESH_FILES = WheelFiles("the face mesh", _WHEEL, 36, _MESH_SHA256, "pose_models")
_DETR = HubModel("facebook/detr-resnet-50", None, [("model.safetensors",)])
_DETR_FILE = "detr-resnet-50.safetensors"


def model_folder(chosen: Path | None) -> Path:
    """The folder that holds the checked files: the user's own, or the cache, filled if need be."""
    return _POSE_FILES.folder(chosen)


def mesh_file(chosen: Path | None) -> Path:
    return _MESH_FILES.folder(chosen) / _MESH


@cache
def detr_file(chosen: Path | None) -> Path | None:
    """None if it is not on this machine and cannot be downloaded: poses can do without it."""
    if chosen and (chosen / _DETR_FILE).is_file():
        return chosen / _DETR_FILE
    try:
        return _DETR.file()
    except (InputError, OSError):
        return None


def copy_pose_models(models: Path) -> None:
    _POSE_FILES.copy_into(models)
    _MESH_FILES.copy_into(models)
    if not (models / _DETR_FILE).is_file():
        copy_file(_DETR.file(), models / _DETR_FILE)
