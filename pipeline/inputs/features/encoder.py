"""Pictures to vectors, by any vision model of transformers."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from pipeline.base.devices import choose_device
from pipeline.base.machine import Machine
from pipeline.base.video.frames import Image, frames_at, probe
from pipeline.inputs.feature_settings import image_model
from pipeline.inputs.features.shots import Shot
from pipeline.inputs.features.table import Vectors
from pipeline.inputs.pretrained import LOCAL_AND_NO_CODE, loading

_BATCH_SIZE = 16
_USUAL_SIDE = 224


class ImageEncoder:
    def __init__(self, name: str, device: str, revision: str | None = None) -> None:
        from transformers import AutoImageProcessor, AutoModel

        place = image_model(name, revision).folder()
        fix = "Give the name of a vision model on the Hugging Face Hub, or a folder with one."
        with loading(name, "image model", fix):
            self._processor: Any = AutoImageProcessor.from_pretrained(place, **LOCAL_AND_NO_CODE)
            model, report = AutoModel.from_pretrained(
                place, dtype=torch.float32, output_loading_info=True, **LOCAL_AND_NO_CODE
            )
        self._model = model.to(choose_device(Machine(device=device))).eval()
        # A classifier's checkpoint has no pooler, and transformers then makes up a random one.
        self._pooler_is_trained = not any("pooler" in key for key in report["missing_keys"])
        crops = getattr(self._processor, "do_center_crop", False)
        size = dict(self._processor.crop_size if crops else self._processor.size)
        side = size.get("shortest_edge") or _USUAL_SIDE
        self._size = (size.get("width") or side, size.get("height") or side)

    def shots(self, video: Path, shots: Sequence[Shot], advance: Callable[[int], None]) -> Vectors:
        """A shot that lies outside the video or its frame gets None."""
        vectors: Vectors = dict.fromkeys(shots)
        pictures = self._pictures(video, shots)
        while batch := dict(islice(pictures, _BATCH_SIZE)):
            vectors.update(zip(batch, self._encode(list(batch.values())), strict=True))
            advance(len(batch))
        return vectors

    def _pictures(self, video: Path, shots: Sequence[Shot]) -> Iterator[tuple[Shot, Image]]:
        duration = probe(video).duration
        inside = sorted(shot for shot in shots if shot[0] < duration)
        for shot, frame in zip(inside, frames_at(video, [it[0] for it in inside]), strict=True):
            left, top, right, bottom = map(int, shot[1:] or (0, 0, *frame.shape[1::-1]))
            if (part := frame[top:bottom, left:right]).size:
                # Squeezed whole: the usual centre crop would cut off the players at the sides.
                squeezed = cv2.resize(part, self._size, interpolation=cv2.INTER_AREA)
                yield shot, np.asarray(squeezed, np.uint8)

    @torch.inference_mode()
    def _encode(self, pictures: list[Image]) -> NDArray[np.float32]:
        pixels = self._processor(
            pictures, do_resize=False, do_center_crop=False, return_tensors="pt"
        )["pixel_values"]
        network = getattr(self._model, "get_image_features", self._model)
        output = network(pixel_values=pixels.to(self._model.device))
        pooled = output if torch.is_tensor(output) else getattr(output, "pooler_output", None)
        if pooled is None or not self._pooler_is_trained:
            states = output.last_hidden_state  # tokens, or a map of (channel, row, column)
            pooled = states.mean(dim=1 if states.ndim == 3 else (2, 3))
        return pooled.flatten(1).cpu().numpy()
