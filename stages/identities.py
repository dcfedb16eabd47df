"""Stage: draw who is who, for a person to check."""

from pipeline.corpus.read import read_scanned_corpus
from pipeline.results.identities.view import write_identity_pages
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    corpus = read_scanned_corpus(params.corpus_folder)
    write_identity_pages(
        corpus.games,
        layout.PLAYERS,
        corpus.videos,
        layout.IDENTITIES,
        frames=None if params.identities.share_faces else layout.FRAMES,
        synthetic=corpus.synthetic,
    )
