"""Stage: stop on a bad setting before any long work, and list what shapes each stage's output."""

from pipeline.base.errors import notice
from pipeline.base.files import write_json, write_text
from pipeline.base.machine import load_machine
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
    for name, value in stage_settings(params).items():
        write_json(layout.SETTINGS / f"{name}.json", value)
    for stage, hashes in stage_code(params).items():
        lines = [f"{digest}  {name}\n" for name, digest in hashes.items()]
        write_text(layout.CODE / f"{stage}.txt", "".join(lines))


def stage_settings(params: Params) -> dict[str, object]:
    """With the defaults filled in, by the names under which dvc.yaml depends on them."""
    return (
        params.model_dump(mode="json", exclude={"version", "tasks"})
        | {f"tasks.{task}": task in params.tasks for task in TASKS}
        | {"samples.online": params.samples.online}
        | {"images": params.model.visual if params.model.takes_images else None}
    )


def stage_code(_params: Params) -> dict[str, dict[str, str]]:
    code = StageCode()
    return {stage: code.of_stage(stage) for stage in code.stages() if stage != "validate"}
