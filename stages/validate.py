"""Stage: stop on a bad setting before any long work, and list what shapes each stage's output."""

from functools import cache

from models.core.kinds import ADDED_KIND, KINDS
from pipeline.base.errors import Fault, notice, warn
from pipeline.base.files import write_json, write_text
from pipeline.base.machine import load_machine
from pipeline.base.yaml import parse_yaml
from pipeline.talk.samples.types import TASKS
from stages import layout
from stages.params import Params, defaulted_keys
from stages.tools.imports import StageCode
from stages.tools.release import check_release


def run(params: Params) -> None:
    check_release()
    load_machine()
    if defaulted := defaulted_keys(params):
        notice(
            f"{len(defaulted)} key(s) are not in {layout.PARAMS}, and take their defaults, such "
            f"as {defaulted[-1]}. {layout.SETTINGS} has every value."
        )
    _warn_of_unused_settings(params)
    for name, value in stage_settings(params).items():
        write_json(layout.SETTINGS / f"{name}.json", value)
    for stage, hashes in stage_code(params).items():
        lines = [f"{digest}  {name}\n" for name, digest in hashes.items()]
        write_text(layout.CODE / f"{stage}.txt", "".join(lines))


def _warn_of_unused_settings(params: Params) -> None:
    given = parse_yaml(layout.PARAMS.read_bytes(), layout.PARAMS, "")
    if given.get("demo", {}).get("sound"):
        cause = "demo.sound is true, but the spoken game is no longer added to the demo"
        warn(Fault(layout.PARAMS, cause, "Delete that line."))
    for name, settings in given.get("model", {}).get("additions", {}).items():
        if name not in params.model.additions and (settings or {}).get("use", True):
            warn(f"{params.model.kind}, as it is set up, does not use the addition {name}.")


def stage_settings(params: Params) -> dict[str, object]:
    """With the defaults filled in, by the names under which dvc.yaml depends on them."""
    model, seed = params.model, params.train.seed
    unused = {name for name, kind in KINDS.items() if kind.model != model.traits.model}
    return (
        params.model_dump(mode="json", exclude={"version": True, "tasks": True, "model": unused})
        | {f"tasks.{task}": task in params.tasks for task in TASKS}
        | {f"baseline.{task}": seed if params.needs_baseline(task) else None for task in TASKS}
        | {"samples.online": params.samples.online}
        | {"images": model.visual if model.takes_images else None}
    )


def stage_code(params: Params) -> dict[str, dict[str, str]]:
    # A model that is fine-tuned keeps its own kind, whichever that is.
    trained = [*KINDS.values(), ADDED_KIND] if params.train.init else [params.model.traits]
    baseline = [KINDS["turns"]]
    kinds = {"train": trained, "baseline": baseline, "evaluate": trained + baseline}
    code = _running_code()
    return {
        stage: code.of_stage(stage, [it.model.partition(":")[0] for it in kinds.get(stage, [])])
        for stage in code.stages()
        if stage != "validate"
    }


@cache
def _running_code() -> StageCode:
    return StageCode()
