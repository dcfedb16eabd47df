"""Stage: measure whose mouth follows each player's voice."""

from pipeline.base.files import describe_folder
from pipeline.base.machine import load_machine
from pipeline.corpus.read import read_scanned_corpus
from pipeline.inputs.speaking import turns_by_game
from pipeline.people.lips.run import fill_lips_folder
from pipeline.talk.speech.sound import open_sound
from pipeline.talk.transcripts.table import load_utterances
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    describe_folder(layout.LIPS, "A table for each game whose lips give or check its order.")
    corpus = read_scanned_corpus(params.corpus_folder)
    turns = turns_by_game(corpus.games, load_utterances(layout.TRANSCRIPTS))
    fill_lips_folder(
        corpus, turns, layout.POSE, layout.LIPS, params.lips, load_machine(), open_sound
    )
