"""Each line's chance of being to, or about, each person."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pipeline.results.answer_files import AnsweredGame, AnsweredLine, SavedAnswer
from pipeline.talk.transcripts.types import EVERYONE


@dataclass(frozen=True)
class Chances:
    """A row per line, or per sentence of a line that was answered sentence by sentence."""

    lines: NDArray[np.intp]  # (row,) The place of each among the game's lines.
    speakers: NDArray[np.intp]  # (row,)
    chances: NDArray[np.float64]  # (row, target)
    weights: NDArray[np.float64]  # (row,) A line's sentences share one line equally.

    def among(self, is_kept: NDArray[np.bool_]) -> "Chances":
        """Of only some of the game's lines."""
        return Chances(*(column[is_kept[self.lines]] for column in vars(self).values()))


def by_turn(rows: Chances, turns: NDArray[np.int_], *, one_target: bool) -> Chances:
    """With a turn as the unit. An "Okay." to nobody takes no share of its turn."""
    _, firsts, turn = np.unique(turns[rows.lines], return_index=True, return_inverse=True)
    if one_target:
        addressed = np.bincount(turn, rows.weights * (1 - rows.chances[:, -1]))
        return replace(rows, weights=rows.weights / np.maximum(addressed[turn], 1))
    chances = 1 - np.multiply.reduceat(1 - rows.chances, firsts)
    return Chances(rows.lines[firsts], rows.speakers[firsts], chances, rows.weights[firsts])


def addressee_chances(answered: AnsweredGame) -> Chances:
    """The targets are the players, Everyone, and what is left out: Nobody, Unknown or oneself."""
    players = len(answered.game.players)
    places, speakers, rows, weights = [], [], [], []
    for place, line in enumerate(answered.lines):
        for known in (sentences := _addressees(line)):
            row = np.zeros(players + 2)
            for target, chance in known.items():
                is_left_out = target == line.speaker or (target < 0 and target != EVERYONE)
                row[players + 1 if is_left_out else players if target < 0 else target] += chance
            places.append(place)
            speakers.append(line.speaker)
            rows.append(row)
            weights.append(1 / len(sentences))
    chances = np.reshape(rows, (len(rows), players + 2))
    lines, whose = np.array([places, speakers], np.intp)
    return Chances(lines, whose, chances, np.array(weights))


def mention_chances(answered: AnsweredGame) -> Chances:
    """The targets are the players. A line can be about several, and about each at most once."""
    players = len(answered.game.players)
    places, speakers, rows = [], [], []
    for place, line in enumerate(answered.lines):
        if line.speaker is None:
            continue
        not_about = np.ones(players)
        for player, chance in _mentions(line, answered):
            not_about[player] *= 1 - chance
        if (not_about < 1).any():
            places.append(place)
            speakers.append(line.speaker)
            rows.append(1 - not_about)
    chances = np.reshape(rows, (len(rows), players))
    lines, whose = np.array([places, speakers], np.intp)
    return Chances(lines, whose, chances, np.ones(len(rows)))


def _known(question: SavedAnswer) -> Mapping[int, float]:
    return question.chances if question.label is None else {question.label: 1.0}


def _addressees(line: AnsweredLine) -> list[Mapping[int, float]]:
    questions = [each for each in line.questions if each.task == "sti"]
    if line.speaker is None or not questions:
        return []
    sentences = [each for each in questions if each.sentence]
    whole = next((each for each in questions if not each.sentence), None)
    if not sentences:
        return [_known(questions[0])]
    # As when the file is read as a transcript, a sentence without a label has its line's.
    default = whole.label if whole else None
    return [
        _known(replace(each, label=default) if each.label is None else each) for each in sentences
    ]


def _mentions(line: AnsweredLine, answered: AnsweredGame) -> Iterator[tuple[int, float]]:
    for question in line.questions:
        if question.task == "pcr":
            yield from ((who, chance) for who, chance in _known(question).items() if who >= 0)
    addressees = _addressees(line)
    for player in {mention.player for mention in answered.names.mentions(line.said.text)}:
        if player is not None and player != line.speaker:
            # "Bob, what do you think?" is said to Bob, and is not about him.
            yield player, 1 - max((known.get(player, 0) for known in addressees), default=0)
