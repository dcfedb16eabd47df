"""Stage: list the labelled questions of each task."""

from pipeline.corpus.scan.lists import scanned_roster
from pipeline.talk.samples.questions import ask
from pipeline.talk.samples.table import write_samples
from pipeline.talk.transcripts.table import load_utterances
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    roster, utterances = scanned_roster(layout.SCAN), load_utterances(layout.TRANSCRIPTS)
    samples = ask(roster.games, utterances, params.samples, roster.rules)
    write_samples(layout.SAMPLES, samples)
