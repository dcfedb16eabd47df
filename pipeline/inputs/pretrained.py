"""Loading through transformers: quietly, with no code from the model, and with clear errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pipeline.base.errors import InputError, refuse

# Without the first, transformers offers at a prompt to run the code that a model brings with it.
# A name on the Hub becomes a folder through `HubModel`, so transformers never needs the network.
LOCAL_AND_NO_CODE: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}


@contextmanager
def loading(name: str | Path, what: str, fix: str) -> Iterator[None]:
    # Imported late: that takes seconds, and much of whom does without it.
    from transformers.utils import logging

    # Unused and newly made heads are expected here, and would be listed on every run.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with explaining(name, what, fix):
        yield


@contextmanager
def explaining(name: str | Path, what: str, fix: str) -> Iterator[None]:
    """`what` is such as "language model", and `fix` is for a name or folder that is at fault."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # A damaged file can raise anything, even a bare Exception.
        raise refuse(name, *_explained(error, what, fix)) from None


def _explained(error: Exception, what: str, fix: str) -> tuple[str, str]:
    if "trust_remote_code" in str(error):
        cause = f"this {what} brings code of its own, which whom never runs"
        return cause, "Use one that transformers itself can load."
    source: BaseException | None = error
    while source:
        if isinstance(source, OSError) and source.errno and source.filename:
            cause = f"this {what} could not be loaded ({source.filename}: {source.strerror})"
            return cause, "Check that path, its permissions and the free space."
        source = source.__cause__
    first_line = (str(error).strip() or type(error).__name__).splitlines()[0]
    return f"this {what} could not be loaded ({first_line})", fix
