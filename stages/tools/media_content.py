"""Whether a file holds pictures or sound, judged by its bytes, whatever its name."""

import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import IO, Literal

import av

# PNG stands apart because plots and drawings are in it.
Media = Literal["recordings", "pictures", "PNG pictures"]

_CHUNK, _OVERLAP = 1 << 20, 256
# In a page or a notebook, as base64; or in a PDF.
_EMBEDDED = re.compile(
    rb'(?P<type>image|video|audio)/(?P<format>[\w.-]{1,30})(?:;base64,|": ?")[\w+/]{64}'
    rb"|/(?:DCT|JPX)Decode"
)
_PICTURE_BRANDS = (b"heic", b"heix", b"mif1", b"avif")


def media_in(file: IO[bytes]) -> set[Media]:
    """Of an archive, such as a zip or Word file, the start of each member is judged."""
    head = file.read(_CHUNK)
    # whom's tables and weights are numbers, in which FFmpeg could find a chance resemblance.
    if head.startswith(b"PAR1") or (head[4:8] == bytes(4) and head[8:10] == b'{"'):
        return set()
    if members := [_in_plain_file(BytesIO(start)) for start in _member_starts(file)]:
        return set().union(*members)
    return _in_plain_file(file)


def _member_starts(file: IO[bytes]) -> Iterator[bytes]:
    unreadable = zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError
    file.seek(0)
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    with suppress(*unreadable):
        if is_zip:
            with zipfile.ZipFile(file) as zipped:
                for name in zipped.namelist():
                    # Office keeps a picture of the first page there.
                    if not name.startswith("docProps/"):
                        yield zipped.open(name).read(_CHUNK)
        else:
            with tarfile.open(fileobj=file) as archive:
                for member in archive:
                    if member.isfile() and (content := archive.extractfile(member)):
                        yield content.read(_CHUNK)


def _in_plain_file(file: IO[bytes]) -> set[Media]:
    file.seek(0)
    head = file.read(4096)
    file.seek(0)
    if head.startswith(b"%PDF") or not re.search(rb"[\0-\x08]", head):
        return set(_embedded(file))
    # These count even when cut short, as a recording is whose camera lost power.
    if head[4:8] == b"ftyp":
        return {"pictures" if head[8:12] in _PICTURE_BRANDS else "recordings"}
    if head.startswith(b"\x89PNG"):
        return {"PNG pictures"}
    return set(_decoded(file))


def _embedded(file: IO[bytes]) -> Iterator[Media]:
    text = b""
    while chunk := file.read(_CHUNK):
        text = text[-_OVERLAP:] + chunk
        for match in _EMBEDDED.finditer(text):
            if match["type"] in (b"video", b"audio"):
                yield "recordings"
            else:
                yield "PNG pictures" if match["format"] == b"png" else "pictures"


def _decoded(file: IO[bytes]) -> Iterator[Media]:
    # With no protocol allowed, a playlist cannot make FFmpeg open another file or an address.
    options = {"protocol_whitelist": "none"}
    with (
        suppress(av.FFmpegError, OSError),
        av.open(file, "r", container_options=options, metadata_errors="replace") as container,
    ):
        videos, sounds = container.streams.video, container.streams.audio
        if any(stream.codec_context and stream.codec_context.sample_rate for stream in sounds):
            yield "recordings"
        elif any(stream.codec_context and stream.codec_context.width for stream in videos):
            name = container.format.name
            is_still = name.endswith("_pipe") or name in ("gif", "image2")
            yield "pictures" if is_still else "recordings"
