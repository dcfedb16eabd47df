"""The work of `whom fetch-models`: every model that whom may download, copied into one folder."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from models.core.folders import READY, read_card, task_folders
from pipeline.base.errors import Fault, notice, raise_if_any
from pipeline.base.text.faults import collecting
from pipeline.people.pose.builtin.model_files import copy_pose_models
from pipeline.results.guard import Guard
from pipeline.results.hidden_names import NAME_MODEL
from pipeline.talk.speech.model_files import copy_speech_models, whisper_on_hub
from stages import layout
from stages.params import load_params
from stages.tools.study import preset_path


def fetch_models(folder: Path, jobs: Iterable[str], whisper: str | None, overwrite: bool) -> None:
    """A model that cannot be had is reported at the end, and the others are still fetched."""
    demo = preset_path("demo")
    own = load_params(layout.PARAMS if layout.PARAMS.is_file() else demo)
    trained = [own, *map(load_params, sorted(demo.parent.glob("*.yaml")))]
    speech = whisper_on_hub(whisper or own.speech.model, None if whisper else own.speech.revision)
    ready = [read_card(task) for task in task_folders(Path(READY)).values()]
    guard = Guard("fetch-models", overwrite=overwrite)
    copiers: dict[str, list[Callable[[Path], None]]] = {
        "ready": [card.language.copy_into for card in ready],
        "pseudonyms": [NAME_MODEL.copy_into],
        "pose": [partial(_guarded, guard, copy_pose_models)],
        "speech": [partial(_guarded, guard, copy_speech_models), speech.copy_into],
        "training": [
            *(params.model.language.copy_into for params in trained),
            *(each.copy_into for params in trained if (each := params.model.reply_language)),
            own.features.model_for("frames").copy_into,
            own.features.model_for("crops").copy_into,
        ],
    }
    faults: list[Fault] = []
    for job in jobs:
        notice(f"Fetching the models for {job}")
        for copy in copiers[job]:
            with collecting(faults):
                copy(folder)
    raise_if_any(dict.fromkeys(faults))


def _guarded(guard: Guard, copy: Callable[[Path], None], folder: Path) -> None:
    """For files with plain names, such as model.onnx, which a file of the user's may have too."""
    with guard.writing_folder(folder) as scratch:
        copy(scratch)
