"""Stage: read and anonymise the transcripts."""

from dataclasses import replace

from pipeline.base.errors import warn
from pipeline.corpus.read import read_scanned_corpus
from pipeline.talk.speech.naming import unnamed_voices
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.run import read_utterances
from pipeline.talk.transcripts.table import write_utterances
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    corpus, made = read_scanned_corpus(params.corpus_folder), {}
    for game in corpus.games:
        if game.name not in corpus.transcripts:
            path = made[game.name] = layout.SPEECH / f"{game.name}.json"
            if fault := unnamed_voices(path, read_transcript(path), game, corpus.aliases):
                warn(fault)
    corpus = replace(corpus, transcripts=corpus.transcripts | made)
    write_utterances(layout.TRANSCRIPTS, read_utterances(corpus))
