"""Loading through transformers: quietly, with no code from the model, and with clear errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pipeline.base.errors import refuse

# Left unsaid, transformers offers at a prompt to run the code that a model brings with it.
NO_REMOTE_CODE: dict[str, Any] = {"trust_remote_code": False}


@contextmanager
def loading(name: str | Path, what: str, fix: str) -> Iterator[None]:
    """`what` is such as "language model", and `fix` is for a name or folder that is at fault."""
    # Imported late: that takes seconds, and much of whom does without it.
    from transformers.utils import logging

    # Unused and newly made heads are expected here, and would be listed on every run.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # A damaged file can raise anything, even a bare Exception.
        raise refuse(name, *_explained(error, what, fix)) from None


def _explained(error: Exception, what: str, fix: str) -> tuple[str, str]:
    from huggingface_hub.errors import LocalEntryNotFoundError

    if "trust_remote_code" in str(error):
        cause = f"this {what} brings code of its own, which whom never runs"
        return cause, "Use one that transformers itself can load."
    source: BaseException | None = error
    while source:
        if isinstance(source, LocalEntryNotFoundError):
            cause = (
                f"this {what} is downloaded at its first use, and huggingface.co is out of reach"
            )
            return cause, "Run this once online, with HF_HUB_OFFLINE unset."
        if isinstance(source, OSError) and source.errno and source.filename:
            cause = f"this {what} could not be loaded ({source.filename}: {source.strerror})"
            return cause, "Check that path, its permissions and the free space."
        source = source.__cause__
    first_line = (str(error).strip() or type(error).__name__).splitlines()[0]
    return f"this {what} could not be loaded ({first_line})", fix
