"""Labels that cost nothing: a name that calls someone, or is said of someone, gives the answer."""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from pipeline.base.errors import refuse
from pipeline.base.files import new_folder
from pipeline.corpus.read import read_corpus
from pipeline.corpus.split.assign import assign_splits
from pipeline.corpus.split.settings import SplitSettings
from pipeline.corpus.types import Corpus, Game
from pipeline.corpus.write import write_corpus_json, write_games
from pipeline.talk.samples.sentences import sentence_spans
from pipeline.talk.transcripts.names import Names
from pipeline.talk.transcripts.run import read_game
from pipeline.talk.transcripts.types import Line, Referent
from pipeline.talk.transcripts.write import write_transcript

# Of each name: -1 where it goes with he, 1 where it goes with she.
Femininity = Callable[[Sequence[str]], Sequence[float]]

# The rest stay, as the names that a model may go by.
_SHARE_OF_CALLS_HIDDEN = 0.6
_SHARE_OF_NAMES_REPLACED = 0.6
_CLEAR_SEX = 0.6

_OPENERS = r"(?:(?:so|and|but|okay|hey|well|oh|now|wait|yeah|no),? )*"
_OPENS_A_SENTENCE = re.compile(_OPENERS, re.IGNORECASE)
_SUBJECT = re.compile(
    r" (?:is|was|has|had|did|does|could|would|might|must|can|will|said|says|knows|knew|took|saw"
    r"|just|switched|thinks|looked|woke)(?:n't)?\b|'s (?:the|a|an|not|lying|telling|going)\b"
)
_POSSESSIVE = re.compile(r"'s(?= (?:card|story|role|turn|word|vote|team|side)\b)")
_TAKES_AN_OBJECT = re.compile(
    r"\b(?:with|from|to|for|at|on|about|trust|believe|kill|shoot|robbed|saw|vote) $", re.IGNORECASE
)
_IN_A_LIST = re.compile(r"\w (?:and|or) $")


def import_name_labels(source: Path, destination: Path, femininity: Femininity) -> str:
    """Write a corpus of the same talk, text alone, labelled by rule. Returns what was written.

    Such labels are no measure of a model, so every game is for training. Test games are left out,
    including those that a study with the default settings would draw.
    """
    corpus = read_corpus(source)
    splits = assign_splits(corpus.games, SplitSettings())
    kept = [game for game in corpus.games if splits[game.name] != "test"]
    if not kept:
        fix = "Put some in train, with a `split` column in games.csv."
        raise refuse(source, "all its games are test games, which are left out", fix)
    addressees = pronouns = 0
    with new_folder(destination) as folder:
        for game in kept:
            lines = list(_labelled_lines(corpus, game, femininity(game.players)))
            write_transcript(folder / "transcripts" / f"{game.name}.csv", lines)
            addressees += sum(line.addressee is not None for line in lines)
            pronouns += sum(len(line.referents) for line in lines)
        games = [Game(game.name, game.players, game.recording, "train") for game in kept]
        write_games(folder / "games.csv", games)
        origin = corpus.provenance
        by_rule = replace(origin, source=f"{origin.source or source.name}, labelled by rule")
        write_corpus_json(folder, synthetic=corpus.synthetic, provenance=by_rule)
    return f"{destination}: {addressees} addressees and {pronouns} pronouns, labelled by rule."


def _labelled_lines(corpus: Corpus, game: Game, femininity: Sequence[float]) -> Iterator[Line]:
    """A line for each sentence, without the labels that it had."""
    lines, utterances = read_game(corpus, game)
    names = Names(game, corpus.aliases, {line.speaker for line in lines})
    rng = np.random.default_rng(zlib.crc32(game.name.encode()))
    for line, utterance in zip(lines, utterances, strict=True):
        speaker = line.speaker if utterance.speaker is None else game.players[utterance.speaker]
        for start, end in sentence_spans(line.text):
            text = line.text[start:end]
            sentence = Line(line.number, line.start, line.end, speaker, text)
            match list(names.mentions(text)):
                case [only] if utterance.speaker is not None and only.player is not None:
                    if only.player != utterance.speaker:
                        around = text[: only.start], text[only.end :]
                        named = game.players[only.player], femininity[only.player]
                        sentence = _labelled(sentence, *around, *named, rng.random())
            yield sentence


def _labelled(line: Line, head: str, tail: str, name: str, femininity: float, draw: float) -> Line:
    """`head` and `tail` stand round the name. `draw`, from 0 to 1, decides whether it stays."""
    if rest := _without_the_call(head, tail):
        is_hidden = draw < _SHARE_OF_CALLS_HIDDEN
        return replace(line, text=rest if is_hidden else line.text, addressee=name)
    if draw >= _SHARE_OF_NAMES_REPLACED or abs(femininity) < _CLEAR_SEX or _IN_A_LIST.search(head):
        return line
    if possessive := _POSSESSIVE.match(tail):
        forms, tail = ("his", "her"), tail[possessive.end() :]
    elif _SUBJECT.match(tail):
        forms = ("he", "she")
    elif _TAKES_AN_OBJECT.search(head) and not tail.startswith(("'", " and ", " or ")):
        forms = ("him", "her")
    else:
        return line
    pronoun = forms[femininity > 0] if head else forms[femininity > 0].capitalize()
    referent = Referent(len(head), len(head) + len(pronoun), name)
    return replace(line, text=head + pronoun + tail, referents=(referent,))


def _without_the_call(head: str, tail: str) -> str | None:
    """The sentence without a name that commas set off at one of its ends; else None."""
    if _OPENS_A_SENTENCE.fullmatch(head) and re.match(r", (?!and |or )\w+\W+\w", tail):
        return head + tail[2:] if head else tail[2].upper() + tail[3:]
    if re.search(r"\w\W+\w+, $", head) and re.fullmatch(r"[.?!]*", tail):
        return head[:-2] + tail
    return None
