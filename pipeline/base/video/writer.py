"""Writing H.264 that browsers play."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from pipeline.base.errors import refuse
from pipeline.base.files import atomic_file
from pipeline.base.video.frames import Image

_CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}


def write_video(path: Path, frames: Iterable[Image], fps: float, crf: int = 20) -> None:
    """The same frames give the same bytes. An odd width or height gains a pixel, as H.264 needs."""
    kind = _CONTAINERS.get(path.suffix.lower())
    if kind is None:
        raise refuse(path, "whom cannot write this kind of video", "End the name in .mp4.")
    images = map(_even, frames)
    first = next(images, None)
    if first is None:
        raise ValueError("a video needs a frame")
    options = {"fflags": "+bitexact"} | ({} if kind == "matroska" else {"movflags": "+faststart"})
    with (
        atomic_file(path) as partial,
        av.open(str(partial.absolute()), "w", kind, options) as container,
    ):
        # x264's output depends on its number of threads, and its look-ahead on the processor.
        tuning = {"crf": str(crf), "preset": "veryfast", "x264-params": "cpu-independent=1"}
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), tuning)
        stream.height, stream.width = first.shape[:2]
        stream.pix_fmt = "yuv420p"
        stream.codec_context.thread_count = 1
        stream.codec_context.colorspace = Colorspace.ITU709
        stream.codec_context.color_range = ColorRange.MPEG
        reformatter = VideoReformatter()
        for number, image in enumerate(chain([first], images)):
            frame = reformatter.reformat(
                av.VideoFrame.from_ndarray(image, "rgb24"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _even(image: Image) -> Image:
    height, width = image.shape[:2]
    if height % 2 or width % 2:
        return np.pad(image, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
    return np.ascontiguousarray(image)
