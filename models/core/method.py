"""Whether the running code makes a model's input as the code that trained it did."""

from collections.abc import Mapping
from pathlib import Path

from pipeline.base.code import edited_code
from pipeline.base.errors import refuse

STUDY_COMMAND = (
    "In the folder of the study that trained it, put `python -m stages` in place of `whom`: "
    "`python -m stages evaluate MODEL CORPUS`, or `python -m stages predict MODEL TRANSCRIPT`."
)

# What lies between a recording and a model's logits.
_METHOD = (
    *("models", "pipeline/base/skeleton.py", "pipeline/people/players", "pipeline/people/pose"),
    *("pipeline/talk/samples", "pipeline/talk/transcripts"),
    *("pipeline/inputs/features", "pipeline/inputs/windows"),
)
_NOT_METHOD = ("models/evaluation/", "models/training/", "models/use/")


def method_edits() -> dict[str, str]:
    """The files of the method that the running study has edited, each with a hash."""
    edits = edited_code(_METHOD)
    return {name: digest for name, digest in edits.items() if not name.startswith(_NOT_METHOD)}


def check_edits(card: Path, edits: Mapping[str, str]) -> None:
    """Refuse a model that was trained with `edits` which the running code lacks."""
    if lacking := sorted(name for name, _ in edits.items() - method_edits().items()):
        more = f" and {len(lacking) - 1} more" if lacking[1:] else ""
        cause = (
            f"its study had edited {lacking[0]}{more}, and the code that is running differs there, "
            "so it would give other answers"
        )
        raise refuse(card, cause, f"{STUDY_COMMAND} If you are there, train it again.")


def check_method_version(card: Path, stored: int, running: int, release: str) -> None:
    if stored != running:
        cause = f"it needs version {stored} of its kind's method, and this whom has {running}"
        older = f"Use whom {release}, which trained it, or train it again."
        raise refuse(card, cause, "Upgrade whom." if stored > running else older)
