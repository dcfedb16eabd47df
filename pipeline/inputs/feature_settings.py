from typing import Literal, Self

from pipeline.base.hub import CONFIG, PREPROCESSOR, WEIGHTS, HubModel
from pipeline.base.settings import Settings

Visual = Literal["keypoints", "none", "frames", "mvit", "crops"]
IMAGE_VISUALS = ("frames", "mvit", "crops")


def image_model(name: str, revision: str | None = None) -> HubModel:
    return HubModel(name, revision, [CONFIG, PREPROCESSOR, WEIGHTS])


class FeatureSettings(Settings):
    frame_model: str = "facebook/dinov2-small"
    frame_revision: str | None = None
    crop_model: str = "openai/clip-vit-base-patch32"
    crop_revision: str | None = None

    def model_for(self, visual: Visual) -> HubModel:
        if visual == "frames":
            return image_model(self.frame_model, self.frame_revision)
        return image_model(self.crop_model, self.crop_revision)

    def with_revisions(self) -> Self:
        """With the defaults written out, for a model's card."""
        frames, crops = self.model_for("frames"), self.model_for("crops")
        return self.model_copy(
            update={"frame_revision": frames.revision, "crop_revision": crops.revision}
        )
