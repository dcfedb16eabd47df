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
_RECORD = re.compile(r"guessed (none|\d{1,9}) \(([01](?:\.\d+)?)\)")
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


def parse_target(cell: str) -> int:
    """The cell's line number less one, or NO_REPLY."""
    if cell.lower() in _NO_LINE:
        return NO_REPLY
    # pandas writes 12.0 in a column that has empty cells.
    if not (match := re.fullmatch(r"(\d{1,9})(?:[.,]0+)?", cell)):
        fix = "Write the number of the line that it answers, or leave it empty."
        raise BadValue(f"`replies_to` is {quoted(cell)}", fix)
    return int(match[1]) - 1


def recorded_guess(record: str) -> tuple[int, float] | None:
    """The model's target and its confidence in it."""
    match = _RECORD.fullmatch(record.lower())
    return (parse_target(match[1]), float(match[2])) if match else None


def checked_target(rows: Iterable[tuple[str, str]]) -> int | None:
    """The link that a person typed or accepted, from `replies_to` and the record of a line's rows."""
    targets = set()
    for cell, record in rows:
        guess = recorded_guess(record)
        if record and not guess and record.lower() not in (CHECKED, "ok"):
            fix = "Write ok to accept the link. To change it, type over `replies_to`."
            raise BadValue(f"`reply_record` is {quoted(record)}", fix)
        if record and (not guess or guess[0] != parse_target(cell)):
            targets.add(parse_target(cell))
    if len(targets) > 1:
        raise BadValue("the rows of one line give it different `replies_to`", "Make them agree.")
    return min(targets, default=None)


def with_reply(line: Line, target: int | None, earlier: Mapping[int, int]) -> Line:
    """`earlier` has the place in the list of each line above this one, by its number less one."""
    if target is None:
        return line
    if target != NO_REPLY and target not in earlier:
        cause = f"it replies to line {target + 1}, and no line above it has that number"
        raise BadValue(cause, "Correct `replies_to`, or leave it empty.")
    return replace(line, replies_to=NO_REPLY if target == NO_REPLY else earlier[target])


def heeding_labels(lines: Sequence[Line], replies: Sequence[Reply]) -> list[Reply]:
    """A labelled link makes its line surely answered, and a guess that it corrects is taken back."""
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
