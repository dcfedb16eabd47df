"""Every transcript of a corpus to utterances."""

from pipeline.base.errors import Fault, raise_if_any, refuse
from pipeline.base.text.faults import collecting
from pipeline.corpus.types import Corpus, Game
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.mmsi import read_authors_game
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.timing import check_has_times
from pipeline.talk.transcripts.types import Line, Utterance


def read_utterances(corpus: Corpus) -> list[Utterance]:
    """Raises an `InputError` with the faults of all games."""
    faults: list[Fault] = []
    utterances = []
    for game in corpus.games:
        with collecting(faults):
            utterances += read_game(corpus, game)[1]
    raise_if_any(faults)
    return utterances


def read_game(corpus: Corpus, game: Game) -> tuple[list[Line], list[Utterance]]:
    """A game's lines, and the utterance made from each."""
    if (path := corpus.transcripts.get(game.name)) is None:
        fix = "Make one with `whom transcribe`, and put it in transcripts/."
        raise refuse(corpus.recordings[game.name], "this recording has no transcript yet", fix)
    if corpus.rules == "mmsi":
        return read_authors_game(path, game)
    lines = read_transcript(path, corpus.part_of(game).columns)
    check_has_times(path, lines, corpus.poses.get(game.name) or corpus.videos.get(game.name))
    return lines, anonymise(lines, game, corpus.aliases, path)
