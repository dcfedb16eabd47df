"""All the sound of a recording, channel by channel or mixed, on the clock of its video."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from pipeline.base.errors import InputError, notice, refuse
from pipeline.base.video.container import Damage, damaged, open_container, picture_stream
from pipeline.base.video.timeline import read_timeline

RATE = 16_000  # samples a second, as all three networks take
TICK = 0.02  # seconds; every array over time in this package has this step
TICK_SAMPLES = round(TICK * RATE)
BLOCK_TICKS = 3000  # a minute of sound is in memory at a time
Samples = NDArray[np.float32]  # (sample,) with 1 as full scale

# Floats keep the sound of a 32-bit recorder, which may be very faint or above full scale.
_STORED, _LOUDEST = np.dtype(np.float16), 8
_DROPOUT = 0.1  # seconds by which a time stamp must run ahead to mean lost sound, and not rounding
_TRUNCATED = 2.0  # seconds short of the stated length
_LONGEST_HOURS, _MOST_CHANNELS = 24, 64


class Sound:
    """One channel. It is kept in a temporary file, so memory does not grow with its length."""

    def __init__(self, stack: ExitStack) -> None:
        self._file: IO[bytes] = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self.duration = 0.0  # seconds

    def between(self, start: float, end: float) -> Samples:
        """Silent outside the recording."""
        samples, first = np.zeros(round((end - start) * RATE), np.float32), round(start * RATE)
        inside = samples[max(0, -first) :]
        self._file.seek(max(0, first) * _STORED.itemsize)
        stored = np.frombuffer(self._file.read(len(inside) * _STORED.itemsize), _STORED)
        inside[: len(stored)] = stored
        return samples

    def write(self, position: int, samples: NDArray) -> None:
        """From sample `position` on. What would come before time 0 is dropped."""
        self._file.seek(max(0, position) * _STORED.itemsize)
        kept = np.nan_to_num(samples[max(0, -position) :]).clip(-_LOUDEST, _LOUDEST)
        self._file.write(kept.astype(_STORED).tobytes())
        self.duration = max(self.duration, (position + len(samples)) / RATE)


@dataclass(frozen=True)
class Channel:
    sound: Sound
    file: Path
    track: int  # within its file, from 0


def check_sound(path: Path) -> None:
    """Refuse a file with no sound before any model is fetched."""
    with _open_recording(path):
        pass


def has_pictures(path: Path) -> bool:
    with _open_recording(path) as (container, _):
        return picture_stream(container) is not None


@contextmanager
def open_sound(*files: Path) -> Iterator[Sound]:
    """The mix of every channel, of one file or of several that start together."""
    with ExitStack() as stack:
        yield mix([channel.sound for channel in read_channels(files, stack)], stack)


def read_channels(files: Sequence[Path], stack: ExitStack) -> list[Channel]:
    """Time 0 is the first frame of a video, and otherwise the first sample."""
    return [channel for file in files for channel in _decode(file, stack)]


def blocks(sounds: Sequence[Sound], margin: float = 0) -> Iterator[tuple[int, Samples]]:
    """Each minute's first tick, and its (channel, sample) with `margin` seconds on both sides."""
    ticks = math.ceil(max(sound.duration for sound in sounds) / TICK)
    for first in range(0, ticks, BLOCK_TICKS):
        start, end = first * TICK - margin, min(ticks, first + BLOCK_TICKS) * TICK + margin
        yield first, np.array([sound.between(start, end) for sound in sounds])


def mix(sounds: Sequence[Sound], stack: ExitStack) -> Sound:
    """The sum, at the level of the loudest channel. An inverted channel is flipped back."""
    if len(sounds) == 1:
        return sounds[0]
    products = np.sum([block @ block.T for _, block in blocks(sounds)], axis=0, dtype=float)
    weights = np.zeros(len(sounds))
    for channel in np.argsort(-products.diagonal(), kind="stable"):
        weights[channel] = -1 if products[channel] @ weights < 0 else 1
    weights *= math.sqrt(products.diagonal().max() / max(weights @ products @ weights, 1e-12))
    mixed = Sound(stack)
    for first, block in blocks(sounds):
        mixed.write(first * TICK_SAMPLES, weights @ block)
    return mixed


@contextmanager
def _open_recording(path: Path) -> Iterator[tuple[InputContainer, list[av.AudioStream]]]:
    """The file, and those of its sound tracks that FFmpeg has a decoder for."""
    with open_container(path, "recording") as container:
        if not container.streams.audio:
            fix = "Give a recording with a sound track, or write the transcript yourself."
            raise refuse(path, "the file has no sound", fix)
        streams = [one for one in container.streams.audio if one.codec_context is not None]
        if not streams:
            fix = "Export it as WAV or AAC from a program that plays it."
            raise refuse(path, "its sound is in a format that FFmpeg cannot decode", fix)
        if (count := sum(stream.channels for stream in streams)) > _MOST_CHANNELS:
            cause = f"it has {count} channels of sound, and whom takes up to {_MOST_CHANNELS}"
            raise refuse(path, cause, "Export only the channels with speech.")
        yield container, streams


def _decode(path: Path, stack: ExitStack) -> list[Channel]:
    with _open_recording(path) as (container, streams):
        if unknown := len(container.streams.audio) - len(streams):
            notice(f"{path}: passing over {unknown} sound track(s) that FFmpeg cannot decode.")
        origin, shifts = _clock(path, container, streams)
        tracks = {stream.index: _Track(path, origin, shifts, stack) for stream in streams}
        damage = Damage(path, "recording", "their sound is left out")
        for packet in container.demux(streams):
            track = tracks[packet.stream.index]
            for frame in damage.decode(packet.stream.codec_context, packet, track.seconds) or ():
                track.add(frame)
        for stream in streams:
            tracks[stream.index].flush()
            _check_length(path, container, stream, origin + tracks[stream.index].seconds)
    damage.report()
    if not any(track.seconds > 0 for track in tracks.values()):
        raise damaged(path, "its sound track is empty", "recording")
    return [
        Channel(sound, path, number)
        for number, track in enumerate(tracks.values())
        for sound in track.channels
    ]


def _clock(
    path: Path, container: InputContainer, streams: Sequence[av.AudioStream]
) -> tuple[float, Sequence[float]]:
    """The time stamp of time 0, and the seconds to add in each part of a joined video."""
    if pictures := picture_stream(container):
        with suppress(InputError):  # sound is still of use where the pictures are damaged
            timeline = read_timeline(path)
            return timeline.origin, timeline.shifts
    leading: Sequence[av.stream.Stream] = [pictures] if pictures else streams
    return min(float((one.start_time or 0) * (one.time_base or 0)) for one in leading), (0,)


class _Track:
    """Writes the channels of one sound track, each frame where its time stamp puts it."""

    def __init__(
        self, path: Path, origin: float, shifts: Sequence[float], stack: ExitStack
    ) -> None:
        self.channels: list[Sound] = []
        self._path, self._stack = path, stack
        self._offsets = [shift - origin for shift in shifts]  # of this part and those to come
        self._position: int | None = None  # in samples; below 0 before the first picture
        self._resampler: av.AudioResampler | None = None
        self._kind: object = None

    @property
    def seconds(self) -> float:
        return (self._position or 0) / RATE

    def add(self, frame: av.AudioFrame) -> None:
        stamp, is_first = frame.time, self._position is None
        if stamp is not None:
            leads = [stamp + offset - self.seconds for offset in self._offsets[:2]]
            if is_join := not is_first and abs(leads[-1]) < abs(leads[0]):
                del self._offsets[0]
            # Without pictures to go by, sound whose time stamps start again simply runs on.
            if is_first or is_join or leads[0] > _DROPOUT:
                self.flush()
                self._position = round((stamp + self._offsets[0]) * RATE)
        if self.seconds > _LONGEST_HOURS * 3600:
            raise refuse(self._path, f"it is over {_LONGEST_HOURS} hours long", "Cut it in parts.")
        # A resampler takes one kind of frame, and a broadcast or a joined file may change kind.
        kind = frame.format.name, frame.layout.name, frame.rate
        if self._resampler is None or kind != self._kind:
            self.flush()
            self._resampler, self._kind = av.AudioResampler("flt", rate=RATE), kind
        frame.pts = None
        self._write(self._resampler.resample(frame))

    def flush(self) -> None:
        if self._resampler:
            self._write(self._resampler.resample(None))
        self._resampler = None

    def _write(self, frames: Sequence[av.AudioFrame]) -> None:
        for frame in frames:
            by_channel: NDArray = frame.to_ndarray().reshape(frame.samples, -1).T
            while len(self.channels) < len(by_channel):
                self.channels.append(Sound(self._stack))
            for sound, samples in zip(self.channels, by_channel, strict=False):
                sound.write(self._position or 0, samples)
            self._position = (self._position or 0) + frame.samples


def _check_length(
    path: Path, container: InputContainer, stream: av.AudioStream, end: float
) -> None:
    # Other containers have no length for the sound alone, or guess it from the bit rate.
    if container.format.name.startswith(("mov", "flac")) and stream.duration and stream.time_base:
        stated = float(stream.duration * stream.time_base)
        if end < stated - _TRUNCATED:
            raise damaged(path, f"it ends after {end:.1f} of {stated:.1f} seconds", "recording")
