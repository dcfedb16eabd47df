"""Finding the tasks in a model folder, and reading what they say of themselves, without torch."""

import json
from pathlib import Path

from pydantic import ValidationError

from models.core.additions import check_additions
from models.core.card import ModelCard
from pipeline.base.errors import refuse
from pipeline.base.files import atomic_folder
from pipeline.talk.samples.types import TASKS

CARD = "model.json"
COPY_AGAIN = "Copy or train the model again."
READY = "ready"
_READY_FOLDER = Path(__file__).parents[1] / READY
STUDY_COMMAND = (
    "In the folder of the study that trained it, put `python -m stages` in place of `whom`: "
    "`python -m stages evaluate MODEL CORPUS`, or `python -m stages predict MODEL TRANSCRIPT`."
)
_SKIPPED = "skipped.txt"
# The folders of whom 0.2 that a kind of model did not use.
_OTHER_KINDS = {
    "paper": ("models/pointer/", "models/reader/"),
    **dict.fromkeys(("pointer", "turns"), ("models/paper/", "models/reader/")),
}


def model_folder(model: Path) -> Path:
    """The name `ready` means the model that comes with whom, unless a folder has that name."""
    return _READY_FOLDER if model == Path(READY) and not model.is_dir() else model


def is_model(folder: Path) -> bool:
    return any((folder / task / CARD).is_file() for task in ("", *TASKS))


def save_skipped(reason: str, folder: Path) -> None:
    """Stand in for a task that could not be trained."""
    with atomic_folder(folder) as partial:
        (partial / _SKIPPED).write_text(f"{reason}\n", encoding="utf-8")


def skipped_reason(folder: Path) -> str | None:
    path = folder / _SKIPPED
    return path.read_text(encoding="utf-8").strip() if path.is_file() else None


def task_folders(model: Path) -> dict[str, Path]:
    """The tasks that a model folder has a model for. One task's own folder will do too."""
    model = model_folder(model)
    if (model / CARD).is_file():
        return {read_card(model).task: model}
    folders = {task: model / task for task in TASKS if (model / task / CARD).is_file()}
    if not folders:
        fix = "Give `ready`, or a folder with sti, pcr or mpp in it, such as results/model."
        raise refuse(model, "there is no model here", fix)
    return folders


def read_card(folder: Path) -> ModelCard:
    """Refuses a model that this code would not run as the code that trained it did."""
    path = folder / CARD
    try:
        content = json.loads(path.read_bytes())
        if content["version"] > ModelCard.model_fields["version"].default:
            cause = f"its format, version {content['version']}, is newer than this whom reads"
            raise refuse(path, cause, "Upgrade whom.")
        # First, since edited code may have kinds and settings that this code lacks.
        _refuse_edited_code(path, content)
        card = ModelCard.model_validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
        raise refuse(path, cause, COPY_AGAIN) from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise refuse(path, "this does not describe a whom model", COPY_AGAIN) from None
    check_additions(
        card.model, path, folder.resolve().parent if folder.resolve().name in TASKS else folder
    )
    stored, running = card.method_version, card.model.traits.method_version
    if stored != running:
        cause = f"it needs version {stored} of its kind's method, and this whom has {running}"
        older = f"Use whom {card.whom}, which trained it, or train it again."
        raise refuse(path, cause, "Upgrade whom." if stored > running else older)
    return card


def _refuse_edited_code(path: Path, card: dict) -> None:
    """A study of whom 0.2 had its own copy of the code, and listed its edits in each model."""
    edits = card.get("edited_code")
    others = _OTHER_KINDS.get(card["model"]["kind"], ()) if edits else ()
    if edited := sorted(name for name in edits or () if not name.startswith(others)):
        more = f" and {len(edited) - 1} more" if edited[1:] else ""
        cause = f"its study had edited {edited[0]}{more}, so this code would give other answers"
        raise refuse(path, cause, STUDY_COMMAND)
