"""TalkBank's CHAT: `*ANN:` lines, with times in bullets and addressees on `%add`."""

import re
from collections import Counter
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any, refuse
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.numbers import checked_seconds
from pipeline.base.text.text import tidy
from pipeline.talk.transcripts.labels import make_line, with_addressee
from pipeline.talk.transcripts.types import Line

_BULLET = re.compile(r'[\x15•·](?:%\w+:"[^"]*"_)?(\d{1,12})_(\d{1,12})-?[\x15•·]')
_MAIN_TIER = re.compile(r"\*[^\s:]+:")
# CHAT's codes, and what is left of each in plain words. pylangacq's own clean-up is not used,
# because it would also remove whom's labels.
_CODES = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\[(?:[-+*/<>!?:=%^#]|x \d|e\])[^\[\]]*\]", ""),  # retracing, overlap, comments
        (r"(?<!\S)(?:&[=*{}]\S+|\(\.+\)|\([\d:]*\.\d*\)|0[^\W\d]*(?!\S)|\+[<^,+\"](?!\S))", ""),
        (r"(?<!\S)\+[\"/!.]*?(\.\.\.|[.?])(?!\S)", r"\1"),  # +... and the other endings
        (r"&[-+~]?(?=[^\W\d])|(?<=\w)@[\w:$]+|(?<=\w)[:^]+", ""),
        # The marks of conversation analysis: stress, length, overlap, pitch, pace and voice.
        (r"↫[^↫]*↫|[<>‹›ˈˌː°§⁎⁑⁇ἩΫ\u2190-\u27ff\u2900-\u297f]", ""),
        (r"\((\w+)\)(?=\w)|(?<=\w)\((\w+)\)", r"\1\2"),  # (be)cause
        (r"(?<=\w)[+_](?=[^\W\d])", " "),
        (r"[‡„]", ","),
        (r"(?<=\S) +(?=[,.?!;]+(?:\s|$))", ""),
    )
]


def read(path: Path, source: list[str]) -> list[Line]:
    import pylangacq

    rows = [re.sub(r"^([*%@][^:\t]+:) *\t?", "\\1\t", row) for row in source]
    numbers = _utterance_lines(path, rows)
    try:
        chat = pylangacq.CHAT.from_strs(
            ["\n".join(rows)], parallel=False, strict=False, mor_tier=None, gra_tier=None
        )
    except ValueError as error:
        raise refuse(path, f"this is not valid CHAT ({error})", "Check it in CLAN.") from None
    utterances = [each for each in chat.utterances() if each.participant]
    if len(utterances) != len(numbers):
        cause = f"only {len(utterances)} of its {len(numbers)} utterances can be read"
        raise refuse(path, cause, "Check it in CLAN.")
    given = {each.code: each.name.replace("_", " ") for each in chat.participants()}
    counts = Counter(given.values())
    names = {code: name if name and counts[name] == 1 else code for code, name in given.items()}

    faults: list[Fault] = []
    lines = []
    for number, utterance in zip(numbers, utterances, strict=True):
        code, tiers = utterance.participant or "", utterance.tiers or {}
        with at_line(faults, path, number):
            start = end = None
            if bullets := _BULLET.findall(tiers[code]):
                start, end = (_seconds(time) for time in (bullets[0][0], bullets[-1][1]))
            line = make_line(number, start, end, names.get(code, code), _plain_words(tiers[code]))
            lines.append(with_addressee(line, _addressee(tiers.get("%add", ""), names)))
    raise_if_any(faults)
    return lines


def _utterance_lines(path: Path, rows: list[str]) -> list[int]:
    """pylangacq gives no line numbers, and joins a line that it cannot read to the one above."""
    faults: list[Fault] = []
    for number, row in enumerate(rows, 1):
        with at_line(faults, path, number):
            if re.search(r"\s\*\w+:\t", row):
                raise BadValue("an utterance starts inside this line", "Give it a line of its own.")
            if row.strip() and not (row[0] in "@%\t " or _MAIN_TIER.match(row)):
                fix = "Start an utterance with `*ANN:`, and the rest of a long one with a tab."
                raise BadValue(f"{quoted(row)} is not a line of CHAT", fix)
    raise_if_any(faults)
    return [number for number, row in enumerate(rows, 1) if _MAIN_TIER.match(row)]


def _seconds(milliseconds: str) -> float:
    return checked_seconds(int(milliseconds) / 1000, "the time")


def _plain_words(tier: str) -> str:
    text = tidy(_BULLET.sub("", tier))
    for pattern, plain in _CODES:
        text = pattern.sub(plain, text)
    return text if re.search(r"\w", text) else ""


def _addressee(tier: str, names: dict[str, str]) -> str | None:
    """Several addressees are Everyone."""
    codes = re.findall(r"[^\s,.]+", tier)
    return "Everyone" if len(codes) > 1 else names.get(codes[0], codes[0]) if codes else None
