"""The games of a corpus as recordings."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any, refuse
from pipeline.base.machine import load_machine
from pipeline.base.text.faults import BadValue, collecting, quoted
from pipeline.base.video.frames import probe
from pipeline.corpus.games import named_game
from pipeline.corpus.read import read_corpus
from pipeline.corpus.types import Corpus, Game
from pipeline.inputs.recording import Recording
from pipeline.inputs.recording_media import named_lines
from pipeline.inputs.visual import StudyWork
from pipeline.talk.speech.run import NO_SPEECH, SpeechWork, with_all_transcripts
from pipeline.talk.transcripts.run import read_game


def speech_of(study: StudyWork | None) -> SpeechWork:
    return study.speech if study else NO_SPEECH


def game_recordings(
    corpus: Corpus, games: Iterable[Game], study: StudyWork | None = None
) -> list[Recording]:
    """Raises an `InputError` with the faults of all the games."""
    faults: list[Fault] = []
    recordings = []
    for game in games:
        with collecting(faults):
            recordings.append(game_recording(corpus, game, study))
    raise_if_any(faults)
    return recordings


def game_recording(corpus: Corpus, game: Game, study: StudyWork | None = None) -> Recording:
    alone = replace(corpus, games=(game,), synthetic=corpus.part_of(game).synthetic)
    alone = with_all_transcripts(alone, speech_of(study), load_machine())
    lines, utterances = read_game(alone, game)
    if game.name not in corpus.transcripts:
        lines = named_lines(game.name, lines, game, corpus.aliases)
    return Recording(alone, lines, utterances, study=study)


def read_corpus_game(root: Path, name: str | None, study: StudyWork | None = None) -> Recording:
    """`name` may be left out where the corpus has one game."""
    corpus = read_corpus(root, speech_of(study).hashes)
    games = {game.name: game for game in corpus.games}
    if name is None and len(games) > 1:
        fix = f"Choose one with --game, such as {quoted(corpus.games[0].name)}."
        raise refuse(root, f"this corpus has {len(games)} games", fix)
    try:
        game = corpus.games[0] if name is None else named_game(name, games)
    except BadValue as error:
        raise refuse("--game", error.cause, f"See {root / 'games.csv'}.") from None
    if video := corpus.videos.get(game.name):
        probe(video)  # so that a damaged one is refused before the long work
    return game_recording(corpus, game, study)
