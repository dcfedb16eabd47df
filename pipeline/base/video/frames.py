"""Upright RGB frames by time. Time 0 is the first frame, whatever its time stamp."""

import math
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from pipeline.base.video.container import Damage, damaged
from pipeline.base.video.timeline import SLACK, Timeline, open_video, read_timeline

Image = NDArray[np.uint8]  # (row, column, red green blue)

_SKIPS_BY_PACKET = ("h264", "hevc")
_THREADS_WORTH_MORE_THAN_SKIPPING = 4
_SAME_SHAPE = 0.02  # encoders round sizes, so a frame is stretched by up to this share


class _Timed(NamedTuple):
    start: float  # seconds after the first frame
    frame: av.VideoFrame
    shape: float  # its width over its height, with square pixels


@dataclass(frozen=True)
class VideoInfo:
    width: int  # of the upright frame
    height: int
    duration: float  # seconds

    def steps(self, fps: float) -> int:
        """How many of the times 0, 1/fps, 2/fps... fall within the video."""
        return max(1, math.ceil((self.duration - SLACK) * fps))


def probe(path: Path) -> VideoInfo:
    return video_info(read_timeline(path))


def sample_frames(
    path: Path, fps: float, longest_side: int | None = None, threads: int = 1
) -> Generator[tuple[int, Image], None, None]:
    """Each step `s`, and the frame on show at `s / fps` seconds, shrunk if it is too large."""
    timeline = read_timeline(path)
    times = np.arange(video_info(timeline).steps(fps)) / fps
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


def video_info(timeline: Timeline) -> VideoInfo:
    if timeline.quarter_turns % 2:
        return VideoInfo(timeline.height, timeline.width, timeline.duration)
    return VideoInfo(timeline.width, timeline.height, timeline.duration)


def _images(
    path: Path, timeline: Timeline, times: NDArray, longest_side: int | None, threads: int
) -> Iterator[Image]:
    scale = min(1, (longest_side or math.inf) / max(timeline.width, timeline.height))
    width, height = (max(1, round(side * scale)) for side in (timeline.width, timeline.height))
    reformatter = VideoReformatter()
    for _, frame, shape in _frames(path, timeline, times, threads):
        # A frame of another shape than the first, as from a turned phone, gets black bars.
        stretch = shape * timeline.height / timeline.width
        columns, rows = width, height
        if abs(stretch - 1) > _SAME_SHAPE:
            columns, rows = math.ceil(width * min(1, stretch)), math.ceil(height / max(1, stretch))
        image: NDArray = reformatter.reformat(
            frame, columns, rows, "rgb24", interpolation="AREA", threads=1
        ).to_ndarray()
        if (columns, rows) != (width, height):
            bars = [(spare // 2, spare - spare // 2) for spare in (height - rows, width - columns)]
            image = np.pad(image, [*bars, (0, 0)])
        if timeline.mirrored:
            image = image[:, ::-1]
        yield np.array(np.rot90(image, timeline.quarter_turns), np.uint8, order="C")


def _frames(path: Path, timeline: Timeline, times: NDArray, threads: int) -> Iterator[_Timed]:
    """Skips packets that `times` do not need. If that loses a frame, it decodes them all."""
    damage, served = Damage(path, "video", "the frame before stands in"), 0

    def shown() -> Iterator[_Timed]:
        if timeline.stamped:
            picks = _picks(timeline, times)
            for timed in _on_show(_decode(path, timeline, picks, threads, damage), times):
                if abs(timed.start - timeline.times[picks[served]]) > SLACK:
                    break
                yield timed
        if served < len(times):
            yield from _on_show(_decode(path, timeline, None, threads, damage), times[served:])

    for timed in shown():
        served += 1
        if served == len(times):  # before the last frame, after which a caller may stop
            damage.report()
        yield timed
    if served < len(times):
        raise damaged(path, "no frame can be decoded")


def _on_show(frames: Iterable[_Timed], times: NDArray) -> Iterator[_Timed]:
    served, showing = 0, None
    for timed in frames:
        while showing is not None and times[served] + SLACK < timed.start:
            yield showing
            served += 1
            if served == len(times):
                return
        showing = timed
    if showing is not None:
        yield from [showing] * (len(times) - served)


def _decode(
    path: Path, timeline: Timeline, picks: NDArray | None, threads: int, damage: Damage
) -> Iterator[_Timed]:
    """Frames in the order shown: all, or at least those of the packets `picks`."""
    with open_video(path) as (container, stream):
        decoder = stream.codec_context
        wanted, needed = _plan(timeline, picks)
        skipping = decoder.name in _SKIPS_BY_PACKET
        if threads >= _THREADS_WORTH_MORE_THAN_SKIPPING:
            decoder.thread_type, decoder.thread_count, skipping = "AUTO", threads, False

        in_order, lost = np.sort(timeline.times), 0

        def frames() -> Iterator[av.VideoFrame]:
            nonlocal lost
            packets = (packet for packet in container.demux(stream) if packet.size)
            for number, (packet, time) in enumerate(zip(packets, timeline.times, strict=False)):
                if not needed[number]:
                    continue
                if number and not needed[number - 1]:
                    yield from damage.decode(decoder, None, time) or ()
                    decoder.flush_buffers()
                if skipping:
                    decoder.skip_frame = "DEFAULT" if wanted[number] else "NONREF"
                if timeline.stamped:
                    packet.pts = number  # the frame inherits it, and so finds its time
                decoded = damage.decode(decoder, packet, time)
                lost += decoded is None
                yield from decoded or ()
            yield from damage.decode(decoder, None, timeline.duration) or ()

        aspects: dict[tuple[int, int], float] = {}  # of a pixel, by the frame's size
        for count, frame in enumerate(frames()):
            aspect = float(decoder.sample_aspect_ratio or 1) if aspects else timeline.pixel_aspect
            aspect = aspects.setdefault((frame.width, frame.height), aspect)
            shape = frame.width * aspect / frame.height
            if timeline.stamped and frame.pts is not None:
                yield _Timed(timeline.times[frame.pts], frame, shape)
            elif not timeline.stamped and count + lost < len(in_order):
                yield _Timed(in_order[count + lost], frame, shape)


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
    # A frame stored after a key frame but shown before it also depends on the group before.
    leading = picks[timeline.times[picks] < timeline.times[keys[group[picks]]]]
    return np.isin(packets, picks), np.isin(group, np.append(group[picks], group[leading] - 1))
