"""Upright RGB frames by time. Time 0 is the first frame, whatever its time stamp."""

import math
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from pipeline.base.video.timeline import SLACK, Timeline, damaged, open_video, read_timeline

Image = NDArray[np.uint8]  # (row, column, red green blue)
_Timed = tuple[float, av.VideoFrame]  # seconds after the first frame

_SKIPS_BY_PACKET = ("h264", "hevc")
_THREADS_WORTH_MORE_THAN_SKIPPING = 4


@dataclass(frozen=True)
class VideoInfo:
    width: int  # of the upright frame
    height: int
    duration: float  # seconds

    def steps(self, fps: float) -> int:
        """How many of the times 0, 1/fps, 2/fps... fall within the video."""
        return max(1, math.ceil((self.duration - SLACK) * fps))


def probe(path: Path) -> VideoInfo:
    return _info(read_timeline(path))


def sample_frames(
    path: Path, fps: float, longest_side: int | None = None, threads: int = 1
) -> Generator[tuple[int, Image], None, None]:
    """Each step `s`, and the frame on show at `s / fps` seconds, shrunk if it is too large."""
    timeline = read_timeline(path)
    times = np.arange(_info(timeline).steps(fps)) / fps
    yield from enumerate(_images(path, timeline, times, longest_side, threads))


def frames_at(path: Path, times: Iterable[float]) -> Iterator[Image]:
    """The frame on show at each ascending time; outside the video, its first or last frame.

    Decoding jumps to the key frame before each, so a few frames of a long video are cheap.
    """
    wanted = np.fromiter(times, float).clip(0)
    if (np.diff(wanted) < 0).any():
        raise ValueError("times must ascend")
    if len(wanted):
        yield from _images(path, read_timeline(path), wanted, None, 1)


def _info(timeline: Timeline) -> VideoInfo:
    if timeline.quarter_turns % 2:
        return VideoInfo(timeline.height, timeline.width, timeline.duration)
    return VideoInfo(timeline.width, timeline.height, timeline.duration)


def _images(
    path: Path, timeline: Timeline, times: NDArray, longest_side: int | None, threads: int
) -> Iterator[Image]:
    scale = min(1, (longest_side or math.inf) / max(timeline.width, timeline.height))
    width, height = (max(1, round(side * scale)) for side in (timeline.width, timeline.height))
    reformatter = VideoReformatter()
    for frame in _frames(path, timeline, times, threads):
        image = reformatter.reformat(
            frame, width, height, "rgb24", interpolation="AREA", threads=1
        ).to_ndarray()
        if timeline.mirrored:
            image = image[:, ::-1]
        yield np.array(np.rot90(image, timeline.quarter_turns), np.uint8, order="C")


def _frames(
    path: Path, timeline: Timeline, times: NDArray, threads: int
) -> Iterator[av.VideoFrame]:
    """Skips what `times` do not need, until that loses a frame: some key frames are not whole."""
    served = 0
    if timeline.stamped:
        picks = _picks(timeline, times)
        for start, frame in _on_show(_decode(path, timeline, picks, threads), times):
            if abs(start - timeline.times[picks[served]]) > SLACK:
                break
            yield frame
            served += 1
    if served < len(times):
        for _, frame in _on_show(_decode(path, timeline, None, threads), times[served:]):
            yield frame
            served += 1
    if served < len(times):
        raise damaged(path, "no frame can be decoded")


def _on_show(frames: Iterable[_Timed], times: NDArray) -> Iterator[_Timed]:
    served, showing = 0, None
    for start, frame in frames:
        while showing is not None and times[served] + SLACK < start:
            yield showing
            served += 1
            if served == len(times):
                return
        showing = start, frame
    if showing is not None:
        yield from [showing] * (len(times) - served)


def _decode(
    path: Path, timeline: Timeline, picks: NDArray | None, threads: int
) -> Iterator[_Timed]:
    """Frames in the order shown: all, or at least those of the packets `picks`."""
    with open_video(path) as (container, stream):
        decoder = stream.codec_context
        wanted, needed = _plan(timeline, picks)
        skipping = decoder.name in _SKIPS_BY_PACKET
        if threads >= _THREADS_WORTH_MORE_THAN_SKIPPING:
            decoder.thread_type, decoder.thread_count, skipping = "AUTO", threads, False

        def frames() -> Iterator[av.VideoFrame]:
            packets = (packet for packet in container.demux(stream) if packet.size)
            for packet, is_wanted, is_needed, follows_gap in zip(
                packets, wanted, needed, np.append(False, ~needed[:-1]), strict=False
            ):
                if not is_needed:
                    continue
                if follows_gap:
                    yield from decoder.decode(None)
                    decoder.flush_buffers()
                if skipping:
                    decoder.skip_frame = "DEFAULT" if is_wanted else "NONREF"
                yield from decoder.decode(packet)
            yield from decoder.decode(None)

        unit = float(stream.time_base or 0)
        if timeline.stamped:
            for frame in frames():
                if frame.pts is not None:
                    yield frame.pts * unit - timeline.origin, frame
        else:
            yield from zip(np.sort(timeline.times), frames(), strict=False)


def _picks(timeline: Timeline, times: NDArray) -> NDArray:
    """The packet on show at each time."""
    order = np.argsort(timeline.times, kind="stable")
    return order[(np.searchsorted(timeline.times[order], times + SLACK, "right") - 1).clip(0)]


def _plan(timeline: Timeline, picks: NDArray | None) -> tuple[NDArray, NDArray]:
    """Per packet: whether it is picked, and whether a picked frame may be built on its group."""
    packets = np.arange(len(timeline.times))
    picks = packets if picks is None else picks
    keys = np.union1d(0, np.flatnonzero(timeline.is_key))
    group = np.searchsorted(keys, packets, "right") - 1
    # A frame stored after a key frame but shown before it also leans on the group before.
    leading = picks[timeline.times[picks] < timeline.times[keys[group[picks]]]]
    return np.isin(packets, picks), np.isin(group, np.append(group[picks], group[leading] - 1))
