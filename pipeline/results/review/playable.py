"""A video that browsers play, upright and with its first frame at 0."""

import heapq
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from av.container import InputContainer

from pipeline.base.errors import notice
from pipeline.base.files import atomic_file
from pipeline.base.hashes import remembered_hash
from pipeline.base.progress import progress_bars
from pipeline.base.video.frames import sample_frames
from pipeline.base.video.timeline import Timeline, open_video, read_timeline
from pipeline.base.video.writer import write_video

# By suffix: FFmpeg's name for the container, and the pictures and sound that are safe in it.
_MP4 = ("mov", ("h264",), ("aac", "mp3"))
_PLAYED = {".mp4": _MP4, ".m4v": _MP4, ".webm": ("matroska", ("vp8", "vp9"), ("opus", "vorbis"))}
_PLAYED_PIXELS = ("yuv420p", "yuvj420p")
# Browsers disagree on what a late first frame does to the clock. This little does not show.
_LATEST_START = 0.1
_COPY_FPS = 25
_COPY_SIDE = 1280


def playable_video(video: Path, folder: Path) -> Path:
    """`video` itself, or a copy in `folder`, named by its content so that it is made once."""
    timeline = read_timeline(video)
    kind, pictures, sounds = _PLAYED.get(video.suffix.lower(), ("", (), ()))
    with open_video(video) as (container, stream):
        codec = stream.codec_context
        is_plain = codec.pix_fmt in _PLAYED_PIXELS and timeline.stamped and not timeline.mirrored
        # Only MP4's turns are honoured everywhere.
        is_plain &= container.format.name.startswith("mov") or not timeline.quarter_turns
        plays = (
            container.format.name.startswith(kind)
            and codec.codec.canonical_name in pictures
            and all(_codec_of(sound) in sounds for sound in container.streams.audio[:1])
            and container.duration is not None  # a browser's own recording has none, nor an index
        )
        if is_plain and plays and abs(timeline.origin) <= _LATEST_START:
            return video
        keeps_pictures = is_plain and codec.name == "h264"
    copy = folder / f"{video.stem[:50]}.{remembered_hash(video)[:8]}.mp4"
    if not copy.exists():
        notice(f"Not every browser plays {video.name} as it is, so the page gets a copy: {copy}")
        _write_copy(copy, video, timeline, keeps_pictures)
    return copy


def _codec_of(sound: av.AudioStream) -> str | None:
    return sound.codec_context.codec.canonical_name if sound.codec_context else None


def _write_copy(copy: Path, video: Path, timeline: Timeline, keeps_pictures: bool) -> None:
    if keeps_pictures:
        _join(copy, (video, timeline.origin), (video, timeline.origin))
        return
    fps = min(_COPY_FPS, max(1, round(len(timeline.times) / timeline.duration)))
    with TemporaryDirectory() as temporary, progress_bars() as progress:
        silent = Path(temporary) / "silent.mp4"
        frames = (image for _, image in sample_frames(video, fps, _COPY_SIDE))
        total = round(timeline.duration * fps)
        write_video(silent, progress.track(frames, total, description="video copy"), fps, crf=24)
        _join(copy, (silent, 0.0), (video, timeline.origin))


def _join(copy: Path, pictures: tuple[Path, float], sound: tuple[Path, float]) -> None:
    """Each source comes with the time stamp that is to become 0."""
    with (
        atomic_file(copy) as partial,
        open_video(pictures[0]) as (picture_file, picture_stream),
        open_video(sound[0]) as (sound_file, _),
        av.open(str(partial.absolute()), "w", "mp4", {"movflags": "+faststart"}) as output,
    ):
        copied = output.add_stream_from_template(picture_stream)
        tracks = [_copied(picture_file.demux(picture_stream), copied, pictures[1])]
        if sound_file.streams.audio and _codec_of(sound_file.streams.audio[0]):
            tracks.append(_as_aac(sound_file, output.add_stream("aac", 48000), sound[1]))
        for packet in heapq.merge(*tracks, key=_decoding_time):
            output.mux(packet)


def _decoding_time(packet: av.Packet) -> Fraction:
    return (packet.dts or 0) * (packet.time_base or Fraction())


def _copied(
    packets: Iterator[av.Packet], stream: av.VideoStream, origin: float
) -> Iterator[av.Packet]:
    for packet in packets:
        if packet.size and packet.pts is not None and packet.time_base:
            shift = round(origin / packet.time_base)
            packet.pts -= shift
            packet.dts = None if packet.dts is None else packet.dts - shift
            packet.stream = stream
            yield packet


def _as_aac(source: InputContainer, stream: av.AudioStream, origin: float) -> Iterator[av.Packet]:
    reached = 0
    for frame in source.decode(audio=0):
        unit = Fraction(1, frame.sample_rate)
        start = reached if frame.time is None else round((frame.time - origin) / unit)
        if start + frame.samples <= reached:
            continue
        # Time stamps are rounded; only a real gap in the sound is kept as one.
        start = start if start > reached + frame.sample_rate // 20 else reached
        frame.pts, frame.time_base, reached = start, unit, start + frame.samples
        yield from stream.encode(frame)
    yield from stream.encode(None)
