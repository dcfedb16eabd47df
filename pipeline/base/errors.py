"""How problems reach the user: the file, the line, the cause and the fix, with no traceback."""

import logging
import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Fault:
    """One thing wrong with an input."""

    file: Path | str
    cause: str
    fix: str
    line: int | None = None

    def __str__(self) -> str:
        place = f"{self.file}" if self.line is None else f"{self.file}:{self.line}"
        return f"{place}: {self.cause.rstrip('.')}. {self.fix}"


class InputError(Exception):
    """Bad input, with every fault that was found in it."""

    def __init__(self, *faults: Fault) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


def refuse(file: Path | str, cause: str, fix: str, line: int | None = None) -> InputError:
    """The error for a single fault, for the caller to raise."""
    return InputError(Fault(file, cause, fix, line))


def raise_if_any(faults: Iterable[Fault]) -> None:
    if found := tuple(faults):
        raise InputError(*found)


def shell_line(command: str, *arguments: Path | str) -> str:
    """A command for a message to suggest. It can be pasted whatever the `arguments` hold."""
    # A path that starts with a dash would be taken for an option.
    words = [
        f".{os.sep}{each}" if isinstance(each, Path) and str(each).startswith("-") else str(each)
        for each in arguments
    ]
    return f"{command} {subprocess.list2cmdline(words) if os.name == 'nt' else shlex.join(words)}"


class _ToStderr(logging.Handler):
    """Looks up stderr for each message, since progress bars and notebooks replace it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(f"{prefix}{record.getMessage()}", file=sys.stderr, flush=True)


_LOG = logging.getLogger("whom")
_LOG.addHandler(_ToStderr())
_LOG.propagate = False  # or a program that logs to stderr itself would show each message twice
if _LOG.level == logging.NOTSET:
    _LOG.setLevel(logging.INFO)


def notice(message: str) -> None:
    _LOG.info(message)


def warn(problem: Fault | str) -> None:
    _LOG.warning("%s", problem)


@contextmanager
def muted() -> Iterator[None]:
    """Drop the notices and warnings of this block."""
    level = _LOG.level
    _LOG.setLevel(logging.ERROR)
    try:
        yield
    finally:
        _LOG.setLevel(level)
