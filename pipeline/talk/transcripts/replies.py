"""Reply links in files, where they go by line numbers and a guess stands beside its record."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from pipeline.base.text.faults import BadValue, quoted
from pipeline.base.text.numbers import format_clock
from pipeline.talk.transcripts.types import NO_REPLY, Line, Reply

REPLY_COLUMNS = ("replies_to", "answered", "reply_record")
REPLY_TIERS = {"reply": "label", "predicted reply": "predicted", "reply record": "record"}
CHECKED = "checked"
UNLABELLED = "?"  # In a transcript's column of labels, an empty cell says that there is no link.
_NUMBER = r"\d{1,9}(?:[.,]\d{1,9})?"
_RECORD = re.compile(rf"(?:guessed (none|{_NUMBER}) \(([01](?:\.\d+)?)\),? ?)?(ok|{CHECKED})?")
_NO_LINE = ("", "0", "none", "no", "na", "nan", "-")


def reply_cells(line: Line, reply: Reply | None) -> dict[str, object]:
    """`replies_to` is the line's label where it has one, and otherwise the model's guess."""
    target, record = None, None
    if line.replies_to is not None:
        target, record = line.replies_to, CHECKED
    elif reply:
        target = reply.target
        record = f"guessed {target + 1 or 'none'} ({reply.confidence:.2f})"
    number = None if target in (None, NO_REPLY) else target + 1
    return dict(zip(REPLY_COLUMNS, (number, reply and reply.answered, record), strict=True))


def parse_target(cell: str) -> float:
    """The cell's line number, or 0 for none. The parts of a split line are 12, 12.1 and so on."""
    if cell.lower() in _NO_LINE:
        return 0
    if not re.fullmatch(_NUMBER, cell):
        fix = "Write the number of the line that it answers, or leave it empty."
        raise BadValue(f"`replies_to` is {quoted(cell)}", fix)
    return float(cell.replace(",", "."))


def recorded_guess(record: str) -> tuple[float, float] | None:
    """The number of the model's target, and its confidence in it."""
    match = _RECORD.fullmatch(record.lower())
    return (parse_target(match[1]), float(match[2])) if match and match[1] else None


def checked_target(rows: Iterable[tuple[str, str]]) -> float | None:
    """The link that a person typed or accepted, from each row's `replies_to` and its record."""
    targets = set()
    for cell, record in rows:
        if not (match := _RECORD.fullmatch(record.lower())):
            fix = "Write ok to accept the link. To change it, type over `replies_to`."
            raise BadValue(f"`reply_record` is {quoted(record)}", fix)
        if match[3] or parse_target(match[1] or "") != parse_target(cell):
            targets.add(parse_target(cell))
    if len(targets) > 1:
        raise BadValue("the rows of one line give it different `replies_to`", "Make them agree.")
    return min(targets, default=None)


def with_reply(line: Line, target: float | None, earlier: Mapping[float, int]) -> Line:
    """`earlier` has the place in the list of each line above this one, by its number."""
    if target is None:
        return line
    if target and target not in earlier:
        cause = f"it replies to line {target:.10g}, and no line above it has that number"
        raise BadValue(cause, "Correct `replies_to`, or leave it empty.")
    return replace(line, replies_to=earlier[target] if target else NO_REPLY)


def heeding_labels(lines: Sequence[Line], replies: Sequence[Reply]) -> list[Reply]:
    """A labelled link makes its line surely answered, and takes back the guess that it mends."""
    answered = [reply.answered for reply in replies]
    labelled = [
        (e, e.replies_to, r)
        for e, r in zip(lines, replies, strict=True)
        if e.replies_to is not None
    ]
    for line, label, guess in labelled:
        if guess.target not in (label, NO_REPLY) and lines[guess.target].speaker != line.speaker:
            rest = (1 - answered[guess.target]) / max(1 - guess.confidence, 0.005)
            answered[guess.target] = max(1 - rest, 0)
    if len(labelled) == len(lines):
        answered = [0.0] * len(lines)
    for line, label, _ in labelled:
        if label != NO_REPLY and lines[label].speaker != line.speaker:
            answered[label] = 1.0
    return [replace(reply, answered=each) for reply, each in zip(replies, answered, strict=True)]


def spoken_at(lines: Sequence[Line], target: int) -> str:
    """ELAN has no line numbers, so there a link names the answered line's speaker and start."""
    if target == NO_REPLY:
        return "none"
    return f"{lines[target].speaker} {format_clock(lines[target].start)}".strip()


def joined_parts(parts: Sequence[Sequence[Line]]) -> list[Line]:
    """One list, where each line has been split into parts or dropped, with its links moved along.

    A line's first part is the reply, and its last part is the one that is answered.
    """
    ends, lines = list(accumulate(map(len, parts))), []
    for own in parts:
        for place, line in enumerate(own):
            if (target := line.replies_to) is not None and target != NO_REPLY:
                is_kept = parts[target] and not place
                line = replace(line, replies_to=ends[target] - 1 if is_kept else None)
            lines.append(line)
    return lines
