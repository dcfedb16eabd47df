"""The version of each kind of image feature. Stored features are keyed by it."""

# Raise a number when the vector of a shot changes: every shot is then encoded again.
METHOD_VERSIONS = {"frames": 1, "crops": 1, "mvit": 1}

# whom 0.1 stored its features under this hash of its source, so version 1 keeps that key.
_KEY_OF_VERSION_1 = "1507bde2ca09be312adc988595903d38"


def method_key(visual: str) -> str | int:
    version = METHOD_VERSIONS[visual]
    return _KEY_OF_VERSION_1 if version == 1 else version
