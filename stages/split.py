"""Stage: put each game in train, val or test."""

from pipeline.base.errors import warn
from pipeline.corpus.scan.lists import scanned_roster
from pipeline.corpus.split.assign import assign_splits, split_warnings
from pipeline.corpus.split.table import write_splits
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    games = scanned_roster(layout.SCAN).games
    splits = assign_splits(games, params.split)
    for warning in split_warnings(games, splits):
        warn(warning)
    write_splits(layout.SPLIT, splits)
