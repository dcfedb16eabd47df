"""Stage: stop on a bad setting before any long work, and list the code that each stage runs."""

from pathlib import Path

from pipeline.base.errors import Fault, warn
from pipeline.base.files import write_text
from pipeline.base.machine import load_machine
from stages import layout
from stages.params import Params, defaulted_keys
from stages.tools.imports import StudyCode

# DVC refuses a params.yaml that lacks a section which dvc.yaml names, as an older file would lack
# these. So they reach the stage of the same name through its list.
_SECTIONS_SINCE_0_2 = ("identities", "speech", "lips")


def run(params: Params) -> None:
    load_machine()
    if defaulted := defaulted_keys(params):
        cause = f"it lacks {len(defaulted)} key(s), which take defaults: {', '.join(defaulted)}"
        fix = "If it was cut short, mend it; presets/demo.yaml has every key."
        warn(Fault(layout.PARAMS, cause, fix))
    code = StudyCode(Path())
    for stage in code.stages():
        lines = [f"{digest}  {name}\n" for name, digest in code.of_stage(stage).items()]
        if stage in _SECTIONS_SINCE_0_2 and stage in Params.model_fields:
            lines.append(f"{getattr(params, stage).model_dump_json()}\n")
        write_text(layout.CODE / f"{stage}.txt", "".join(lines))
