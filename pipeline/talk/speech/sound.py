"""The sound of any recording, as one channel on the clock of its video."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from numpy.typing import NDArray

from pipeline.base.errors import Fault, InputError, refuse, warn

RATE = 16_000  # samples a second, as all three networks take
Samples = NDArray[np.float32]  # (sample,) from -1 to 1

_SAMPLE_BYTES = 2
_DROPOUT = 0.1  # seconds by which a time stamp must run ahead to mean lost sound, and not rounding
_TRUNCATED = 2.0  # seconds short of the stated length
_LONGEST_HOURS = 24


@dataclass(frozen=True)
class Sound:
    """Kept in a temporary file, so that memory does not grow with the recording."""

    file: IO[bytes]
    duration: float  # seconds

    def between(self, start: float, end: float) -> Samples:
        """Silent past the end."""
        samples = np.zeros(round((end - start) * RATE), np.float32)
        self.file.seek(round(start * RATE) * _SAMPLE_BYTES)
        stored = np.frombuffer(self.file.read(len(samples) * _SAMPLE_BYTES), np.int16)
        samples[: len(stored)] = stored / 2**15
        return samples


def check_sound(path: Path) -> None:
    """Refuse a file with no sound before any model is fetched."""
    with _open_recording(path):
        pass


def has_pictures(path: Path) -> bool:
    with _open_recording(path) as container:
        return _picture_stream(container) is not None


@contextmanager
def open_sound(path: Path) -> Iterator[Sound]:
    """Time 0 is the first frame of a video, and otherwise the first sample."""
    with tempfile.TemporaryFile() as file:
        with _open_recording(path) as container:
            if (tracks := len(container.streams.audio)) > 1:
                fix = (
                    f"To hear them all, mix them: `ffmpeg -i IN -filter_complex amix={tracks} OUT`."
                )
                warn(Fault(path, f"only the first of its {tracks} sound tracks is used", fix))
            duration = _decode(path, container, file)
        if not duration:
            raise _damaged(path, "its sound track is empty")
        yield Sound(file, duration)


@contextmanager
def _open_recording(path: Path) -> Iterator[InputContainer]:
    if not path.is_file():
        raise refuse(path, "there is no such file", "Give a sound or video file.")
    if not path.stat().st_size:
        raise refuse(path, "the file is empty", "Copy or download the recording again.")
    try:
        # A playlist under a recording's name must not make FFmpeg fetch anything.
        options = {"protocol_whitelist": "file"}
        with av.open(str(path.absolute()), options=options, metadata_errors="ignore") as container:
            if not container.streams.audio:
                fix = "Give a recording with a sound track, or write the transcript yourself."
                raise refuse(path, "the file has no sound", fix)
            yield container
    except av.FFmpegError as error:
        raise _damaged(path, str(error.strerror).lower()) from None


def _picture_stream(container: InputContainer) -> av.VideoStream | None:
    streams = container.streams.video
    return next((one for one in streams if not one.disposition & Disposition.attached_pic), None)


def _decode(path: Path, container: InputContainer, file: IO[bytes]) -> float:
    """Write the samples, each where its time stamp puts it, and return their length in seconds."""
    stream, pictures = container.streams.audio[0], _picture_stream(container)
    origin = None
    if pictures is not None and pictures.start_time is not None and pictures.time_base:
        origin = float(pictures.start_time * pictures.time_base)
    position: int | None = None  # in samples; below 0 for sound from before the first picture
    end = 0.0
    for frame in _resampled(container.decode(stream)):
        time = frame.time or 0.0
        origin = time if origin is None else origin
        if position is None or time - origin > position / RATE + _DROPOUT:
            position = round((time - origin) * RATE)
        if position > _LONGEST_HOURS * 3600 * RATE:
            raise refuse(path, f"it is over {_LONGEST_HOURS} hours long", "Cut it into parts.")
        file.seek(max(0, position) * _SAMPLE_BYTES)
        file.write(frame.to_ndarray()[0, max(0, -position) :].tobytes())
        position += frame.samples
        end = time + frame.samples / RATE
    _check_length(path, container, end)
    return max(0, position or 0) / RATE


def _resampled(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """A resampler takes one kind of frame, and a broadcast or a joined file may change kind."""
    resampler, kind = None, None
    for frame in frames:
        if resampler is None or kind != (frame.format.name, frame.layout.name, frame.rate):
            yield from resampler.resample(None) if resampler else ()
            resampler = av.AudioResampler("s16", "mono", RATE)
            kind = frame.format.name, frame.layout.name, frame.rate
        yield from resampler.resample(frame)
    yield from resampler.resample(None) if resampler else ()


def _check_length(path: Path, container: InputContainer, end: float) -> None:
    stream = container.streams.audio[0]
    # Other containers have no length for the sound alone, or guess it from the bit rate.
    if container.format.name.startswith(("mov", "flac")) and stream.duration and stream.time_base:
        stated = float(stream.duration * stream.time_base)
        if end < stated - _TRUNCATED:
            raise _damaged(path, f"it ends after {end:.1f} of {stated:.1f} seconds")


def _damaged(path: Path, sign: str) -> InputError:
    cause = f"the file is truncated, damaged or not a recording ({sign})"
    return refuse(path, cause, "Copy it again, or save what plays with `ffmpeg -i IN OUT.mp4`.")
