from typing import Literal

from pipeline.base.settings import Settings

Visual = Literal["keypoints", "none", "frames", "mvit", "crops"]
IMAGE_VISUALS = ("frames", "mvit", "crops")


class FeatureSettings(Settings):
    frame_model: str = "facebook/dinov2-small"
    crop_model: str = "openai/clip-vit-base-patch32"
