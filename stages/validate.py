"""Stage: stop on a bad setting before any long work."""

from pipeline.base.files import write_text
from pipeline.base.machine import load_machine
from stages import layout
from stages.params import Params


def run(_params: Params) -> None:
    load_machine()
    # Always the same bytes: it puts this stage first, and re-runs nothing.
    write_text(layout.VALID, "params.yaml is valid\n")
