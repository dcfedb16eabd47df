"""Stage: write the page of results."""

from pathlib import Path

from pipeline.base.errors import notice
from pipeline.corpus.scan.lists import scanned_roster
from pipeline.corpus.split.table import read_splits
from pipeline.inputs.windows.table import lines_outside_video
from pipeline.people.players.table import read_summaries
from pipeline.results.report.page import write_report
from stages import layout
from stages.params import Params
from stages.tools.git import Git


def run(params: Params) -> None:
    commit = Git(Path()).attempt("rev-parse", "--short", "HEAD").stdout.strip()
    write_report(
        layout.REPORT,
        params.model_dump(mode="json"),
        commit or None,
        scanned_roster(layout.SCAN),
        read_splits(layout.SPLIT),
        read_summaries(layout.PLAYERS),
        lines_outside_video(layout.WINDOWS),
        layout.TRAINING,
        layout.EVALUATION,
        layout.TRANSCRIPTS,
    )
    notice(f"The results are in {layout.REPORT}.")
