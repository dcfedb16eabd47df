"""Stage: list what the corpus holds."""

from pipeline.corpus.read import read_corpus
from pipeline.corpus.scan.run import scan
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    scan(read_corpus(params.corpus_folder), layout.SCAN, layout.MEDIA)
