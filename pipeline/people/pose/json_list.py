"""The items of one long JSON list, gzipped or not, without holding the file in memory."""

import codecs
import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.base.errors import InputError, refuse

MAX_BYTES = 16 * 2**30  # after decompression
_CHUNK = 2**20  # also the least that one item may take; a whole-body entry is 10 kB
_SPACE = re.compile(r"\s*")
_COPY_AGAIN = "Copy the file again, or run AlphaPose again."


class NotAListError(Exception):
    def __init__(self, start: str) -> None:
        self.start = start


class JsonList:
    """ijson rejects the NaN that Python programs write, and json-stream takes 13 times as long."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._chunks = _text_chunks(path)
        self._text = ""
        self._at = self._item_at = self._lines_dropped = 0

    @property
    def line(self) -> int:
        """Where the latest item starts."""
        return self._line_of(self._item_at)

    def __iter__(self) -> Iterator[Any]:
        if not self._peek():
            raise refuse(self._path, "the file is empty", _COPY_AGAIN)
        if not self._take("["):
            raise NotAListError(self._text[self._at :])
        decode = json.JSONDecoder().raw_decode
        more = self._peek() != "]"
        while more:
            self._peek()
            self._item_at = self._at
            try:
                item, self._at = decode(self._text, self._at)
            except (ValueError, RecursionError) as error:
                self._at = getattr(error, "pos", self._at)
                raise self._broken(getattr(error, "msg", "unreadable entry").lower()) from None
            yield item
            more = self._take(",")
        if not self._take("]"):
            raise self._broken("expecting ',' or ']'")
        if self._peek():
            raise self._broken("more follows the list")

    def _peek(self) -> str:
        """The next character that is not space, with at least a chunk in hand after it."""
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._at = space.end()
            if len(self._text) - self._at >= _CHUNK or (chunk := next(self._chunks, None)) is None:
                return self._text[self._at : self._at + 1]
            self._lines_dropped += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + chunk, 0

    def _take(self, mark: str) -> bool:
        found = self._peek() == mark
        self._at += found
        return found

    def _line_of(self, place: int) -> int:
        return self._lines_dropped + self._text.count("\n", 0, place) + 1

    def _broken(self, sign: str) -> InputError:
        cause = f"the JSON is truncated or malformed ({sign})"
        return refuse(self._path, cause, _COPY_AGAIN, self._line_of(self._at))


def _text_chunks(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
    total = 0
    try:
        with gzip.open(path) if zipped else path.open("rb") as source:
            chunk = source.read(_CHUNK)
            decoder = codecs.getincrementaldecoder(json.detect_encoding(chunk))("replace")
            while chunk:
                total += len(chunk)
                if total > MAX_BYTES:
                    cause = f"it holds more than {MAX_BYTES / 2**30:g} GiB of JSON"
                    raise refuse(path, cause, "Split the recording, or use a lower frame rate.")
                yield decoder.decode(chunk)
                chunk = source.read(_CHUNK)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise refuse(path, "the gzip file is truncated or damaged", _COPY_AGAIN) from None
