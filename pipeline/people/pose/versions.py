"""The version of each way of finding poses. Stored poses are keyed by it, not by source text."""

from pathlib import Path

from pipeline.base.files import store_folder, write_text

# Raise a number when that method's results change. Every video is then processed again, but for
# those whose tables are from one of its KEPT_VERSIONS.
# `appearance` is the colours and cuts that are added to the poses of `alphapose` and `results`.
# tests/pipeline/people/pose/test_golden.py fails when results change and the number does not.
METHOD_VERSIONS = {"builtin": 3, "alphapose": 2, "results": 1, "appearance": 2}
KEPT_VERSIONS = {("builtin", 3): (1, 2), ("alphapose", 2): (1,)}

# whom 0.1 stored its poses under this hash of its source, so version 1 keeps that key.
_KEY_OF_VERSION_1 = "ccf6601db861a1a619bb653a55e8ac15"


def method_key(version: int) -> str | int:
    return _KEY_OF_VERSION_1 if version == 1 else version


def version_1_was_right(video: Path, digest: str) -> bool:
    """Version 2 differs only on videos that are joined, change size, or have other pictures first.

    The poses of any other video are kept, since they may have taken hours on a GPU.
    """
    from pipeline.base.video.timeline import open_video, read_timeline

    verdict = store_folder("pose") / f"{digest}.version-1"
    if not verdict.exists():
        with open_video(video) as (container, stream):
            stream.codec_context.skip_frame = "NONKEY"
            sizes = {(frame.width, frame.height) for frame in container.decode(stream)}
            is_plain = len(sizes) == 1 and stream.index == container.streams.video[0].index
        is_right = is_plain and len(read_timeline(video).shifts) == 1
        write_text(verdict, "right" if is_right else "wrong")
    return verdict.read_text(encoding="utf-8") == "right"
