"""Stage: cut the poses around each sample."""

from pipeline.corpus.scan.lists import scanned_roster
from pipeline.inputs.windows.cut import cut_windows
from pipeline.inputs.windows.table import write_windows
from pipeline.people.players.table import read_player_poses
from pipeline.talk.samples.table import read_samples
from pipeline.talk.transcripts.table import load_utterances
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    roster, samples = scanned_roster(layout.SCAN), read_samples(layout.SAMPLES)
    windows, outside = cut_windows(
        samples,
        roster.games,
        load_utterances(layout.TRANSCRIPTS),
        lambda game: read_player_poses(layout.PLAYERS, game.name),
        params.windows,
        rules=roster.rules,
        online=params.samples.online,
    )
    write_windows(layout.WINDOWS, samples, windows, outside)
