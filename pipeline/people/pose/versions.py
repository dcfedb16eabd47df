"""The version of each way of finding poses. Stored poses are keyed by it, not by source text."""

# Raise a number when that method's results change: every video is then processed again.
# `appearance` is the colours and cuts that are added to the poses of `alphapose` and `results`.
# tests/pipeline/people/pose/test_golden.py fails when results change and the number does not.
METHOD_VERSIONS = {"builtin": 2, "alphapose": 2, "results": 1, "appearance": 2}

# These versions differ from today's only on joined videos, on those that change shape, and on
# those with several picture streams. Their poses are kept where the video is on another machine.
KEPT_WITHOUT_VIDEO = {"builtin": (1,), "alphapose": (1,)}

# whom 0.1 stored its poses under this hash of its source, so version 1 keeps that key.
_KEY_OF_VERSION_1 = "ccf6601db861a1a619bb653a55e8ac15"


def method_key(version: int) -> str | int:
    return _KEY_OF_VERSION_1 if version == 1 else version
