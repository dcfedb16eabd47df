"""Going on after a fault, so that one run shows all of them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.base.errors import Fault, InputError
from pipeline.base.text.limits import MAX_FAULTS


class BadValue(Exception):
    """A cause and a fix, from code that does not know which file and line it is reading."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause, self.fix = cause, fix


@contextmanager
def collecting(faults: list[Fault]) -> Iterator[None]:
    """Add the block's faults to `faults` instead of raising them."""
    try:
        yield
    except InputError as error:
        faults.extend(error.faults)


@contextmanager
def at_line(faults: list[Fault], file: Path | str, line: int | None) -> Iterator[None]:
    """Add the block's `BadValue` to one file's `faults`, with its place."""
    try:
        yield
    except BadValue as error:
        faults.append(Fault(file, error.cause, error.fix, line))
        if len(faults) >= MAX_FAULTS:
            last = Fault(file, f"stopped after {MAX_FAULTS} faults", "Fix these first.", line)
            raise InputError(*faults, last) from None


def quoted(text: str) -> str:
    """A user's words for a message: short, and with no control character for the terminal."""
    return repr(text if len(text) <= 80 else f"{text[:77]}...")


def listed(names: Iterable[str], most: int = 20) -> str:
    """A user's headings or keys for a message."""
    filled = [name for name in dict.fromkeys(names) if name]
    return ", ".join(map(quoted, filled[:most])) + (" and more" if filled[most:] else "")
