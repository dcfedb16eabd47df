"""How problems reach the user: the file, the line, the cause and the fix, with no traceback."""

import sys
from collections.abc import Iterable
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


def notice(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def warn(problem: Fault | str) -> None:
    notice(f"warning: {problem}")
