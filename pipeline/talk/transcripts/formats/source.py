"""The text of a transcript's file, as each format's reader gets it."""

import re
from contextlib import suppress
from pathlib import Path

from pipeline.base.text.limits import MAX_ANSWER_BYTES
from pipeline.base.text.text import checked_lines, read_text

_FENCED = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)


def source_text(path: Path) -> str:
    """Without the Markdown fence around text that was copied from a chat.

    The fence's first line is left empty, so that the other lines keep their numbers.
    """
    text = read_text(path, MAX_ANSWER_BYTES) if _holds_answers(path) else read_text(path)
    return fenced[1] if (fenced := _FENCED.fullmatch(text)) else text


def source_lines(path: Path) -> list[str]:
    if path.suffix.lower() == ".docx":
        from pipeline.base.text.office import word_lines

        return word_lines(path)
    lines = source_text(path).split("\n")
    return lines if _holds_answers(path) else checked_lines(path, lines)


def _holds_answers(path: Path) -> bool:
    """A table of answers may be larger than a transcript, and its rows longer."""
    if path.suffix.lower() in (".csv", ".tsv") and path.is_file():
        with suppress(OSError), path.open("rb") as file:
            return b"model_record" in file.read(1000).replace(b"\0", b"")
    return False
