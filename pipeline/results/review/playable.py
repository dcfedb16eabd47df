"""Video and sound that browsers play: upright, with every channel, and starting at 0."""

import heapq
import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from av.container import InputContainer

from pipeline.base.errors import notice
from pipeline.base.files import atomic_file, fingerprint
from pipeline.base.hashes import remembered_hash
from pipeline.base.progress import progress_bars
from pipeline.base.video.container import open_container
from pipeline.base.video.frames import sample_frames
from pipeline.base.video.timeline import Timeline, open_video, read_timeline
from pipeline.base.video.writer import write_video
from pipeline.talk.speech.sound import RATE, Sound, open_sound

# By suffix: FFmpeg's name for the container, and the pictures and sound that are safe in it.
_MP4 = ("mov", ("h264",), ("aac", "mp3"))
_PLAYED = {".mp4": _MP4, ".m4v": _MP4, ".webm": ("matroska", ("vp8", "vp9"), ("opus", "vorbis"))}
_PLAYED_SOUND = {".wav": "pcm_s16le", ".flac": "flac", ".m4a": "aac"}  # they seek exactly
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
        is_plain &= len(timeline.shifts) == 1
        # Only MP4's turns are honoured everywhere.
        is_plain &= container.format.name.startswith("mov") or not timeline.quarter_turns
        plays = (
            container.format.name.startswith(kind)
            and codec.codec.canonical_name in pictures
            and len(container.streams.video) == 1
            and _is_all_heard(container, sounds)
            and container.duration is not None  # a browser's own recording has none, nor an index
        )
        if is_plain and plays and abs(timeline.origin) <= _LATEST_START:
            return video
        keeps_pictures = is_plain and codec.name == "h264"
    copy = _copy_name([video], folder, ".mp4")
    if not copy.exists():
        notice(f"Not every browser plays {video.name} as it is, so the page gets a copy: {copy}")
        _write_copy(copy, video, timeline, keeps_pictures)
    return copy


def playable_sound(files: Sequence[Path], folder: Path) -> Path:
    """The one sound file itself, or the mix of all files' channels as a copy in `folder`."""
    with open_container(files[0], "recording") as container:
        if len(files) == 1 and _is_all_heard(container, [_PLAYED_SOUND.get(files[0].suffix, "")]):
            return files[0]
    copy = _copy_name(files, folder, ".m4a")
    if not copy.exists():
        notice(f"So that every browser plays all of the sound, the page gets a copy: {copy}")
        with (
            open_sound(*files) as sound,
            atomic_file(copy) as partial,
            av.open(str(partial.absolute()), "w", "mp4", {"movflags": "+faststart"}) as output,
        ):
            for packet in _as_aac(sound, output.add_stream("aac", RATE, layout="mono")):
                output.mux(packet)
    return copy


def _is_all_heard(container: InputContainer, codecs: Sequence[str]) -> bool:
    """A browser plays only the first track, and drops a channel of six."""
    return len(container.streams.audio) < 2 and all(
        one.codec_context and one.codec_context.codec.canonical_name in codecs and one.channels < 3
        for one in container.streams.audio
    )


def _copy_name(files: Sequence[Path], folder: Path, suffix: str) -> Path:
    key = fingerprint([remembered_hash(file) for file in files])
    return folder / f"{files[0].stem[:50]}.{key[:8]}{suffix}"


def _write_copy(copy: Path, video: Path, timeline: Timeline, keeps_pictures: bool) -> None:
    if keeps_pictures:
        _join(copy, video, timeline.origin, video)
        return
    fps = min(_COPY_FPS, max(1, round(len(timeline.times) / timeline.duration)))
    with TemporaryDirectory() as temporary, progress_bars() as progress:
        silent = Path(temporary) / "silent.mp4"
        frames = (image for _, image in sample_frames(video, fps, _COPY_SIDE))
        total = round(timeline.duration * fps)
        write_video(silent, progress.track(frames, total, description="video copy"), fps, crf=24)
        _join(copy, silent, 0.0, video)


def _join(copy: Path, pictures: Path, origin: float, video: Path) -> None:
    """The sound is `video`'s. `origin` is the time stamp in `pictures` that is to become 0."""
    with (
        ExitStack() as stack,
        atomic_file(copy) as partial,
        open_video(pictures) as (picture_file, picture_stream),
        open_video(video) as (sound_file, _),
        av.open(str(partial.absolute()), "w", "mp4", {"movflags": "+faststart"}) as output,
    ):
        copied = output.add_stream_from_template(picture_stream)
        tracks = [_copied(picture_file.demux(picture_stream), copied, origin)]
        if any(one.codec_context for one in sound_file.streams.audio):
            sound = stack.enter_context(open_sound(video))
            tracks.append(_as_aac(sound, output.add_stream("aac", RATE, layout="mono")))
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


def _as_aac(sound: Sound, stream: av.AudioStream) -> Iterator[av.Packet]:
    for second in range(math.ceil(sound.duration)):
        samples = sound.between(second, min(second + 1, sound.duration))
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), second * RATE
        yield from stream.encode(frame)
    yield from stream.encode(None)
