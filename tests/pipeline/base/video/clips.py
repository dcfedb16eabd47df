"""Small videos whose pixels say which frame they are and which way is up."""

from fractions import Fraction

import av
import numpy as np

WIDTH, HEIGHT, BITS = 160, 96, 10


def numbered(number):
    """The number in binary along the bottom, and a red corner at the top left."""
    image = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    image[:32, :32] = (255, 0, 0)
    for bit in range(BITS):
        image[64:, bit * 16 : bit * 16 + 16] = 255 * (number >> bit & 1)
    return image


def number_of(image):
    assert image.shape == (HEIGHT, WIDTH, 3)
    assert image[16, 16, 0] > 180 and image[16, 16, 1] < 70, "the frame is not upright"
    return sum(int(image[80, bit * 16 + 8, 1] > 128) << bit for bit in range(BITS))


def encode(path, images, times, codec="libx264", options=None, rate=30, prepare=None, **container):
    """Write `images`, shown from `times` in seconds."""
    unit = Fraction(1, rate if path.suffix in (".avi", ".h264", ".mpg") else 3000)
    with av.open(str(path), "w", container_options=container) as file:
        stream = file.add_stream(codec, rate, options or {})
        stream.pix_fmt = {"gif": "rgb8", "mjpeg": "yuvj420p"}.get(codec, "yuv420p")
        stream.codec_context.time_base = unit
        for index, (image, time) in enumerate(zip(images, times, strict=True)):
            if index == 0:
                stream.height, stream.width = image.shape[:2]
                if prepare:
                    prepare(stream)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts, frame.time_base = round(time / unit), unit
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def counting(path, frames=90, start=0, change=lambda image: image, **options):
    """Frame n is shown from n / 30 seconds after the first."""
    images = (change(numbered(number)) for number in range(frames))
    return encode(path, images, start + np.arange(frames) / 30, **options)


def silence(path):
    with av.open(str(path), "w") as file:
        stream = file.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path
