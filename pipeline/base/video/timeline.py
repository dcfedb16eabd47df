"""When each frame of a video is shown, and whether the file is whole, read from its packets."""

import struct
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from numpy.typing import NDArray

from pipeline.base.errors import refuse
from pipeline.base.video.container import damaged, open_container, picture_stream

# WebM rounds time stamps to a millisecond; without this it would show other frames than MP4.
SLACK = 0.00101
_TRUNCATED = 0.5  # seconds short of the stated length
# Containers whose packets say when they are shown. AVI and raw streams only count them.
_STAMPED = ("mov", "matroska", "mpegts", "flv", "gif")
# Where recordings were joined end to end, the time stamps jump. A step of this many seconds is
# taken for a join: back at a key frame, back at any frame (B-frames step back less), and forward
# in a format that FFmpeg expects to jump, with no sound in between.
_KEY_STEP_BACK, _ANY_STEP_BACK, _STEP_FORWARD = 0.25, 30, 10
_LONGEST = 7 * 24 * 3600


@dataclass(frozen=True)
class Timeline:
    width: int  # as stored, but with square pixels
    height: int
    pixel_aspect: float  # the width of a stored pixel, over its height
    quarter_turns: int  # anticlockwise, to stand the frame upright
    mirrored: bool  # flipped left to right before turning
    origin: float  # the first frame's time stamp, in seconds
    duration: float
    times: NDArray[np.float64]  # (packet,) seconds after the first frame, in the file's order
    is_key: NDArray[np.bool_]  # (packet,)
    stamped: bool  # a packet's time is its own frame's; otherwise frames take the times in turn
    shifts: tuple[float, ...]  # for each joined part, the seconds added to its time stamps


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    with open_container(path, "video") as container:
        stream = picture_stream(container)
        if stream is None:
            holds = "only audio" if container.streams.audio else "no video"
            raise refuse(path, f"the file holds {holds}", "Give a recording with pictures.")
        if stream.codec_context is None:
            raise damaged(path, "its codec is unknown")
        stream.codec_context.thread_count = 1
        yield container, stream


def read_timeline(path: Path) -> Timeline:
    """Decodes one frame only, so a truncated file is refused before any long work."""
    with open_video(path) as (container, stream):
        first, origin = _first_frame(path, container, stream)
        aspect = float(stream.sample_aspect_ratio or 1)
        period = 1 / float(stream.guessed_rate or stream.average_rate or 25)
    with open_video(path) as (container, stream):
        stamps, is_key, end, shifts = _read_packets(path, container, stream, period)
        stamped = container.format.name.startswith(_STAMPED) and not np.isnan(stamps).any()
    if np.isnan(stamps).any():
        stamps, end = np.arange(len(stamps), dtype=np.float64) * period, len(stamps) * period
    start = origin if stamped else float(stamps.min())
    duration = max(end - start, SLACK)
    if duration > _LONGEST:
        raise damaged(path, f"its time stamps span {duration / 86400:.0f} days")
    turns, mirrored = _orientation(first)
    return Timeline(
        width=round(first.width * aspect),
        height=first.height,
        pixel_aspect=aspect,
        quarter_turns=turns,
        mirrored=mirrored,
        origin=origin,
        duration=duration,
        times=stamps - start,
        is_key=is_key,
        stamped=stamped,
        shifts=shifts,
    )


def _first_frame(
    path: Path, container: InputContainer, stream: av.VideoStream
) -> tuple[av.VideoFrame, float]:
    """The first frame that decodes, and the time stamp at which the video starts."""
    lost: list[float] = []
    for packet in container.demux(stream):
        with suppress(av.FFmpegError):
            for frame in packet.decode():
                return frame, min([frame.time or 0.0, *lost])
            continue
        # A damaged opening still takes its time, or all that follows would come early.
        if packet.pts is not None and packet.time_base and (packet.is_keyframe or lost):
            lost.append(max(packet.pts, stream.start_time or 0) * float(packet.time_base))
    raise damaged(path, "it has no frame")


def _read_packets(
    path: Path, container: InputContainer, stream: av.VideoStream, period: float
) -> tuple[NDArray, NDArray[np.bool_], float, tuple[float, ...]]:
    """Each picture packet's time and whether it is a key frame, the end, and the parts' shifts."""
    stamps, is_key, shifts = array("d"), array("b"), [0.0]
    video_end = any_end = -np.inf
    previous, other_seconds = np.nan, 0.0  # the last picture's time, and the sound since then
    may_jump = bool(Flags(container.format.flags) & Flags.ts_discont)
    cut_short = False
    for packet in container.demux():
        if not packet.size:
            continue
        start = length = np.nan
        if packet.pts is not None and packet.time_base:
            unit = packet.time_base.numerator / packet.time_base.denominator
            start, length = packet.pts * unit + shifts[-1], (packet.duration or 0) * unit or period
            any_end = max(any_end, start + length)
        if packet.stream_index != stream.index:
            other_seconds += length if length > 0 else 0
            continue
        if not (packet.is_discard or np.isnan(start)):
            goes_back = previous - start > (
                _KEY_STEP_BACK if packet.is_keyframe else _ANY_STEP_BACK
            )
            if goes_back or (may_jump and start - previous - other_seconds > _STEP_FORWARD):
                shifts.append(shifts[-1] + video_end - start)
                start = video_end
            previous, other_seconds, video_end = start, 0, max(video_end, start + length)
        stamps.append(start)
        is_key.append(packet.is_keyframe)
        cut_short = packet.is_corrupt
    if cut_short:
        raise damaged(path, "it ends inside a frame")
    _check_length(path, container, stream, any_end)
    return np.array(stamps), np.array(is_key, bool), video_end, tuple(shifts)


def _check_length(
    path: Path, container: InputContainer, stream: av.VideoStream, end: float
) -> None:
    kind = container.format.name
    if kind == "gif":
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 64))
            if b"\x00;" not in file.read():
                raise damaged(path, "the GIF has no end mark")
    stated = 0.0
    if kind.startswith("mov"):
        index = stream.index_entries
        if len(index) and index[-1].pos + index[-1].size > path.stat().st_size:
            raise damaged(path, "its index lists frames beyond its end")
    elif kind.startswith(("matroska", "flv")):
        stated = (container.duration or 0) / av.time_base
    elif kind == "avi" and stream.time_base:
        stated = float(stream.frames * stream.time_base)
    if np.isfinite(end) and end < stated - _TRUNCATED:
        raise damaged(path, f"it ends after {end:.1f} of {stated:.1f} seconds")


def _orientation(frame: av.VideoFrame) -> tuple[int, bool]:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return 0, False
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    mirrored = a * d - b * c < 0
    if mirrored:
        a, b = -a, -b
    return round(-np.arctan2(b, a) / (np.pi / 2)) % 4, mirrored
