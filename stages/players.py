"""Stage: say which track is which player, and buffer the unseen."""

from pipeline.corpus.scan.lists import scanned_anchors, scanned_roster
from pipeline.people.players.run import fill_players_folder
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    roster, anchors = scanned_roster(layout.SCAN), scanned_anchors(layout.SCAN)
    settings = params.players_under(roster.rules)
    fill_players_folder(roster.games, anchors, layout.POSE, layout.PLAYERS, settings, layout.LIPS)
