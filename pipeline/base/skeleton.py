"""The 17 COCO joints. Left and right are the person's own."""

_PAIRED = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")

JOINTS = ("nose", *(f"{side}_{part}" for part in _PAIRED for side in ("left", "right")))
JOINT = {name: index for index, name in enumerate(JOINTS)}

TWIN = {"nose": "nose"} | {
    f"{side}_{part}": f"{other}_{part}"
    for part in _PAIRED
    for side, other in (("left", "right"), ("right", "left"))
}

GAZE = ("nose", "left_eye", "right_eye")
GESTURE = (
    "left_shoulder",
    "right_shoulder",
    "left_elbow",
    "right_elbow",
    "left_wrist",
    "right_wrist",
)
UPPER_BODY = GAZE + GESTURE

BONES = (
    ("left_shoulder", "right_shoulder"),
    ("left_hip", "right_hip"),
    *(("nose", f"{side}_eye") for side in ("left", "right")),
    *(
        (f"{side}_{upper}", f"{side}_{lower}")
        for side in ("left", "right")
        for upper, lower in (
            ("eye", "ear"),
            ("shoulder", "elbow"),
            ("elbow", "wrist"),
            ("shoulder", "hip"),
            ("hip", "knee"),
            ("knee", "ankle"),
        )
    ),
)


def indices(*names: str) -> list[int]:
    """Where these joints stand on a joint axis."""
    return [JOINT[name] for name in names]


# Places on a joint axis. Each pair is left, then right.
HEAD = indices(*GAZE, "left_ear", "right_ear")
EARS, SHOULDERS, ELBOWS, HIPS = (
    indices(f"left_{part}", f"right_{part}") for part in ("ear", "shoulder", "elbow", "hip")
)
