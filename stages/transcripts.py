"""Stage: read and anonymise the transcripts."""

from pipeline.corpus.read import read_corpus
from pipeline.talk.transcripts.run import read_utterances
from pipeline.talk.transcripts.table import write_utterances
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    write_utterances(layout.TRANSCRIPTS, read_utterances(read_corpus(params.corpus_folder)))
