"""Each line's chance of being to, or about, each person."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.results.answer_files import AnsweredGame, AnsweredLine, Question
from pipeline.talk.transcripts.types import EVERYONE


@dataclass(frozen=True)
class Chances:
    """A row per line, or per sentence of a line that was answered sentence by sentence."""

    speakers: NDArray[np.intp]  # (row,)
    chances: NDArray[np.float64]  # (row, target)


def addressee_chances(answered: AnsweredGame) -> Chances:
    """The targets are the players, Everyone, and last what is left out: Nobody and Unknown."""
    players = len(answered.game.players)
    rows = [(line.speaker, each) for line in answered.lines for each in _addressees(line)]
    chances = np.zeros((len(rows), players + 2))
    for row, (_, known) in enumerate(rows):
        for target, chance in known.items():
            column = target if target >= 0 else players if target == EVERYONE else players + 1
            chances[row, column] += chance
    return Chances(np.array([speaker for speaker, _ in rows], np.intp), chances)


def mention_chances(answered: AnsweredGame) -> Chances:
    """The targets are the players. A line can be about several, and about each at most once."""
    players = len(answered.game.players)
    speakers, rows = [], []
    for line in answered.lines:
        if line.speaker is None:
            continue
        not_about = np.ones(players)
        for player, chance in _mentions(line, answered):
            not_about[player] *= 1 - chance
        if (not_about < 1).any():
            speakers.append(line.speaker)
            rows.append(1 - not_about)
    return Chances(np.array(speakers, np.intp), np.reshape(rows, (len(rows), players)))


def _known(question: Question) -> Mapping[int, float]:
    return question.chances if question.label is None else {question.label: 1.0}


def _addressees(line: AnsweredLine) -> list[Mapping[int, float]]:
    questions = [each for each in line.questions if each.task == "sti"]
    if line.speaker is None or not questions:
        return []
    sentences = [each for each in questions if each.sentence]
    whole = next((each for each in questions if not each.sentence), None)
    if not sentences:
        return [_known(questions[0])]
    # As when the file is read as a transcript: a sentence without a label has its line's, and one
    # label throughout makes one line.
    default = whole.label if whole else None
    labels = [default if each.label is None else each.label for each in sentences]
    known = [
        each.chances if label is None else {label: 1.0}
        for each, label in zip(sentences, labels, strict=True)
    ]
    return known[:1] if len(set(labels)) == 1 and None not in labels else known


def _mentions(line: AnsweredLine, answered: AnsweredGame) -> Iterator[tuple[int, float]]:
    for question in line.questions:
        if question.task == "pcr":
            yield from ((who, chance) for who, chance in _known(question).items() if who >= 0)
    addressees = _addressees(line)
    for player in {mention.player for mention in answered.names.mentions(line.text)}:
        if player is not None and player != line.speaker:
            # "Bob, what do you think?" is said to Bob, and is not about him.
            yield player, 1 - max((known.get(player, 0) for known in addressees), default=0)
