"""Opening a video, and learning from its packets when each frame is shown and if it is whole."""

import struct
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from numpy.typing import NDArray

from pipeline.base.errors import InputError, refuse

# WebM rounds time stamps to a millisecond; without this it would show other frames than MP4.
SLACK = 0.00101
_TRUNCATED = 0.5  # seconds short of the stated length
# Containers whose packets say when they are shown. AVI and raw streams only count them.
_STAMPED = ("mov", "matroska", "mpegts", "flv", "gif")
_REORDERED = 30  # seconds; B-frames step back too, but never this far
_LONGEST = 7 * 24 * 3600


@dataclass(frozen=True)
class Timeline:
    width: int  # as stored, but with square pixels
    height: int
    quarter_turns: int  # anticlockwise, to stand the frame upright
    mirrored: bool  # flipped left to right before turning
    origin: float  # the first frame's time stamp, in seconds
    duration: float
    times: NDArray[np.float64]  # (packet,) seconds after the first frame, in the file's order
    is_key: NDArray[np.bool_]  # (packet,)
    stamped: bool  # a packet's time is its own frame's; otherwise frames take the times in turn


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    if not path.is_file():
        raise refuse(path, "there is no such video file", "Check the path.")
    if not path.stat().st_size:
        raise refuse(path, "the file is empty", "Copy or download the video again.")
    try:
        # A playlist under a video's name must not make FFmpeg fetch anything.
        options = {"protocol_whitelist": "file"}
        with av.open(str(path.absolute()), options=options, metadata_errors="ignore") as container:
            pictures = [
                stream
                for stream in container.streams.video
                if not stream.disposition & Disposition.attached_pic
            ]
            if not pictures or container.format.name == "tty":
                holds = "only audio" if container.streams.audio else "no video"
                raise refuse(path, f"the file holds {holds}", "Give a recording with pictures.")
            if pictures[0].codec_context is None:
                raise damaged(path, "its codec is unknown")
            pictures[0].codec_context.thread_count = 1
            yield container, pictures[0]
    except av.FFmpegError as error:
        raise damaged(path, str(error.strerror).lower()) from None


def damaged(path: Path, sign: str) -> InputError:
    cause = f"the file is truncated, damaged or not a video ({sign})"
    return refuse(path, cause, "Copy it again, or save what plays with `ffmpeg -i IN OUT.mp4`.")


def read_timeline(path: Path) -> Timeline:
    """Decodes one frame only, so a truncated file is refused before any long work."""
    with open_video(path) as (container, stream):
        first = next(container.decode(stream), None)
        if first is None:
            raise damaged(path, "it has no frame")
        width = round(first.width * (stream.sample_aspect_ratio or 1))
        period = 1 / float(stream.guessed_rate or stream.average_rate or 25)
    with open_video(path) as (container, stream):
        stamps, is_key, end = _read_packets(path, container, stream, period)
        stamped = container.format.name.startswith(_STAMPED) and not np.isnan(stamps).any()
    if np.isnan(stamps).any():
        stamps, end = np.arange(len(stamps), dtype=np.float64) * period, len(stamps) * period
    if (np.diff(stamps) < -_REORDERED).any():
        raise damaged(path, "its time stamps start again midway")
    origin = (first.time or 0.0) if stamped else float(stamps.min())
    duration = max(end - origin, SLACK)
    if duration > _LONGEST:
        raise damaged(path, f"its time stamps span {duration / 86400:.0f} days")
    turns, mirrored = _orientation(first)
    times = stamps - origin
    return Timeline(width, first.height, turns, mirrored, origin, duration, times, is_key, stamped)


def _read_packets(
    path: Path, container: InputContainer, stream: av.VideoStream, period: float
) -> tuple[NDArray, NDArray[np.bool_], float]:
    """Each picture packet's time stamp and whether it is a key frame, and when the last ends."""
    stamps, is_key = array("d"), array("b")
    video_end = any_end = -np.inf
    cut_short = False
    for packet in container.demux():
        if not packet.size:
            continue
        start = end = np.nan
        if packet.pts is not None and packet.time_base:
            unit = packet.time_base.numerator / packet.time_base.denominator
            start = packet.pts * unit
            end = start + ((packet.duration or 0) * unit or period)
            any_end = max(any_end, end)
        if packet.stream_index == stream.index:
            stamps.append(start)
            is_key.append(packet.is_keyframe)
            cut_short = packet.is_corrupt
            if not packet.is_discard:
                video_end = max(video_end, end)
    if cut_short:
        raise damaged(path, "it ends inside a frame")
    _check_length(path, container, stream, any_end)
    return np.array(stamps), np.array(is_key, bool), video_end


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
