"""Opening a sound or video file, choosing its pictures, and decoding past damage."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from pipeline.base.errors import Fault, InputError, refuse, warn

_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
_TAG = re.compile(rb"ID3[\x02-\x04]\x00|^TAG")  # one stands between joined MP3 files
_SAVE_AGAIN = "Copy it again, or save what plays with `ffmpeg -i IN OUT.mp4`."


@contextmanager
def open_container(path: Path, kind: str) -> Iterator[InputContainer]:
    """`kind` is what messages call the file: "video" or "recording"."""
    if not path.is_file():
        raise refuse(path, f"there is no such {kind} file", "Check the path.")
    if not path.stat().st_size:
        raise refuse(path, "the file is empty", f"Copy or download the {kind} again.")
    try:
        # A playlist under a recording's name must not make FFmpeg fetch anything.
        options = {"protocol_whitelist": "file"}
        with av.open(str(path.absolute()), options=options, metadata_errors="ignore") as container:
            yield container
    except av.FFmpegError as error:
        raise damaged(path, str(error.strerror).lower(), kind) from None


def damaged(path: Path, sign: str, kind: str = "video") -> InputError:
    return refuse(path, f"the file is truncated, damaged or not a {kind} ({sign})", _SAVE_AGAIN)


def picture_stream(container: InputContainer) -> av.VideoStream | None:
    """The stream that FFmpeg would choose: the default one, or else the largest."""

    def rank(stream: av.VideoStream) -> tuple[bool, bool, int]:
        if stream.codec_context is None:
            return False, False, 0
        is_default = bool(stream.disposition & Disposition.default)
        return stream.frames != 1, is_default, stream.width * stream.height

    footage = [one for one in container.streams.video if not one.disposition & _NOT_FOOTAGE]
    # FFmpeg's "tty" format shows any text file as a video.
    return max(footage, key=rank) if footage and container.format.name != "tty" else None


class Damage:
    """The frames of one file that could not be decoded."""

    def __init__(self, path: Path, kind: str, effect: str) -> None:
        self._path, self._kind, self._effect = path, kind, effect
        self._lost: set[tuple[float, int | None]] = set()  # a packet may be tried twice
        self._decoded = 0

    def decode(self, decoder: Any, packet: av.Packet | None, time: float) -> list[Any] | None:
        """The frames that the packet completes, or None if it is damaged."""
        try:
            frames = decoder.decode(packet)
        except av.FFmpegError:
            if packet is None or not _TAG.search(bytes(packet)):
                self._lost.add((time, packet.pts if packet else None))
            return None
        self._decoded += 1
        return frames

    def report(self) -> None:
        """Warn of some damage, and refuse a file that is mostly damaged."""
        if not self._lost:
            return
        times = [max(0, time) for time, _ in self._lost]
        count, first, last = len(times), min(times), max(times)
        if count > self._decoded:
            raise damaged(self._path, "most of its frames cannot be decoded", self._kind)
        place = f"at {first:.1f} s" if last - first < 0.1 else f"from {first:.1f} to {last:.1f} s"
        cause = f"{count} damaged frame(s) {place} cannot be decoded, so {self._effect}"
        warn(Fault(self._path, cause, "If you have an undamaged copy, use that."))
