"""DETR, which finds people whose faces are turned away, at about a second a frame."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.base.video.frames import Image

_LONGEST_SIDE = 640
_CLASSES, _PERSON = 91, 1
_MIN_SCORE = 0.7  # from 0 to 1; each box above it costs up to 12 calls of the landmark model
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

# The checkpoint's backbone is timm's ResNet, which needs torchvision. These make it transformers'.
_RENAMES = (
    (r"^conv1\.", "embedder.embedder.convolution."),
    (r"^bn1\.", "embedder.embedder.normalization."),
    (r"^layer(\d)\.", lambda match: f"encoder.stages.{int(match[1]) - 1}.layers."),
    (r"\.conv(\d)\.", lambda match: f".layer.{int(match[1]) - 1}.convolution."),
    (r"\.bn(\d)\.", lambda match: f".layer.{int(match[1]) - 1}.normalization."),
    (r"\.downsample\.0\.", ".shortcut.convolution."),
    (r"\.downsample\.1\.", ".shortcut.normalization."),
)
_BACKBONE = "model.backbone.conv_encoder.model."


def find_people(image: Image, weights: Path) -> NDArray[np.float32]:
    """(person, left top right bottom), the surest first."""
    import torch

    height, width = image.shape[:2]
    scale = _LONGEST_SIDE / max(height, width)
    size = max(32, round(width * scale)), max(32, round(height * scale))
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    pixels = ((small / 255 - _MEAN) / _SPREAD).astype(np.float32)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # the sums, and so the boxes, would vary with the number of threads
    try:
        with torch.inference_mode():
            output = _load(weights)(torch.from_numpy(pixels)[None].permute(0, 3, 1, 2))
    finally:
        torch.set_num_threads(threads)
    score = output.logits[0].softmax(-1)[:, _PERSON].numpy()
    sure = np.argsort(-score)[: (score > _MIN_SCORE).sum()]
    centre, extent = np.split(output.pred_boxes[0].numpy()[sure], 2, axis=1)
    corners = np.hstack([centre - extent / 2, centre + extent / 2])
    return (corners * (width, height, width, height)).astype(np.float32)


@cache
def _load(weights: Path) -> Any:
    from safetensors.torch import load_file
    from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig
    from transformers.utils import logging

    state = {
        _renamed(key): tensor
        for key, tensor in load_file(weights).items()
        if not key.endswith("num_batches_tracked")
    }
    backbone = ResNetConfig.from_dict({"out_features": ["stage4"]})
    config = DetrConfig(backbone_config=backbone)
    config.num_labels = _CLASSES
    logging.disable_progress_bar()
    loaded: Any = DetrForObjectDetection.from_pretrained(
        None, config=config, state_dict=state, output_loading_info=True
    )
    model, report = loaded
    if report["missing_keys"]:
        raise RuntimeError(f"{weights} does not fit this version of transformers: {report}")
    return model.eval()


def _renamed(key: str) -> str:
    if not key.startswith(_BACKBONE):
        return key
    name = key.removeprefix(_BACKBONE)
    for pattern, replacement in _RENAMES:
        name = re.sub(pattern, replacement, name)
    return _BACKBONE + name
