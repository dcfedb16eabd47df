"""Stage: simulate the demo corpus, if that is the corpus in use."""

from pipeline.base.files import write_text
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    if params.is_demo:
        # Imported late, so that another corpus does not wait for the renderer.
        from pipeline.sources.demo.build import build_demo

        build_demo(layout.DEMO, params.demo)
    else:
        write_text(layout.DEMO / "not-built.txt", "params.yaml names another corpus.\n")
