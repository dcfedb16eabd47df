"""A model folder, opened once for any number of recordings."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from models.core.folders import read_card, task_folders
from pipeline.base.errors import refuse, warn
from pipeline.base.machine import load_machine
from pipeline.inputs.example import Example
from pipeline.results.answers.table import Prediction

if TYPE_CHECKING:
    from models.core.model import Model

# MPP hides a name that the transcript gives, so it has nothing to tell about a recording.
ASKED = {"sti": "who is being talked to", "pcr": "who a pronoun means"}


class SavedModel:
    """Making one reads only the cards. A task's weights are loaded at its first question."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._folders = {task: each for task, each in task_folders(path).items() if task in ASKED}
        if not self._folders:
            fix = "Use a model that was trained on addressees (sti) or pronouns (pcr)."
            raise refuse(path, "it does only mpp, which guesses names that are spoken anyway", fix)
        self.cards = {task: read_card(folder) for task, folder in self._folders.items()}
        self.machine = load_machine()
        self._loaded: dict[str, Model] = {}
        self._warned: set[str] = set()

    def load_all(self) -> None:
        for task in self.cards:
            self._load(task)

    def _load(self, task: str) -> "Model":
        # Imported late, so that no fault in the input waits for torch.
        from models.core.devices import choose_device
        from models.core.saving import load_model

        if task not in self._loaded:
            self._loaded[task] = load_model(self._folders[task], choose_device(self.machine))
        return self._loaded[task]

    def answer(self, task: str, examples: Sequence[Example]) -> list[Prediction]:
        if not examples:
            return []
        from models.evaluation.scores import answer

        return answer(self._load(task), examples)

    def warn_once(self, caveat: str) -> None:
        if caveat not in self._warned:
            self._warned.add(caveat)
            warn(caveat)
