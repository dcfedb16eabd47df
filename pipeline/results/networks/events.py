"""A game line by line: who speaks, to whom, and which lines are answered."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pipeline.results.answer_files import AnsweredGame
from pipeline.results.networks.chances import Chances
from pipeline.talk.transcripts.replies import heeding_labels
from pipeline.talk.transcripts.types import NO_REPLY, Reply

_WORD = re.compile(r"\S*\w\S*")
QUESTION_COLUMNS = (
    *("line", "start", "speaker", "addressee", "text", "answered"),
    *("answered_by", "answer_line", "seconds_to_answer"),
)
EVENT_COLUMNS = (
    *("event", "line", "start", "end", "turn", "speaker", "addressee", "addressee_probability"),
    *("replies_to", "replies_to_speaker", "reply_probability", "answered", "words", "is_question"),
)


def turns_of(game: AnsweredGame) -> np.ndarray:
    """Each line's turn, from 1. A turn is a run of lines by one speaker."""
    speakers = [-1 if line.speaker is None else line.speaker for line in game.lines]
    return np.cumsum(np.diff(speakers, prepend=-2) != 0)


def events_of(game: AnsweredGame, addressees: Chances) -> pd.DataFrame:
    """The columns of events.csv and questions.csv, and `player`, which is -1 for an outsider."""
    players, count = game.game.players, len(game.lines)
    said = [line.said for line in game.lines]
    player = np.array([-1 if line.speaker is None else line.speaker for line in game.lines])
    speaker, start = np.array([*players, None])[player], np.array([line.start for line in said])
    end = np.array([line.end for line in said], float)
    number = np.array([line.number or np.nan for line in game.lines], float)

    to = np.zeros((count, len(players) + 2))
    np.add.at(to, addressees.lines, addressees.chances * addressees.weights[:, None])
    addressee = np.where(to.any(1), to.argmax(1), -1)

    replies = _replies(game)
    target = np.array([reply.target for reply in replies])
    answer = np.full(count, -1)
    later = np.flatnonzero((target != NO_REPLY) & (player[target] != player))[::-1]
    answer[target[later]] = later  # the first, as it is written last

    def at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
        missing = np.array(None if values.dtype == object else np.nan)
        return np.where(places >= 0, values[places], missing)

    columns = {
        "player": player,
        "event": np.arange(1, count + 1),
        "line": number,
        "start": start,
        "end": end,
        "turn": turns_of(game),
        "speaker": speaker,
        "addressee": np.array([*players, "Everyone", None, None])[addressee],
        "addressee_probability": np.where(to.any(1), to.max(1), np.nan),
        "replies_to": at(number, target),
        "replies_to_speaker": at(speaker, target),
        "reply_probability": [np.nan if e.target == NO_REPLY else e.confidence for e in replies],
        "answered": [reply.answered for reply in replies],
        "words": [len(_WORD.findall(line.text)) for line in said],
        "is_question": [int("?" in line.text) for line in said],
        "text": [line.text for line in said],
        "answered_by": at(speaker, answer),
        "answer_line": at(number, answer),
        "seconds_to_answer": at(start, answer) - np.where(np.isnan(end), start, end),
    }
    return pd.DataFrame(columns)


def _replies(game: AnsweredGame) -> list[Reply]:
    """A label is certain. `answered` is NaN where neither a model nor the labels say."""
    said = [replace(line.said, speaker=str(line.speaker)) for line in game.lines]
    guesses = [line.reply or Reply(NO_REPLY, np.nan, np.nan) for line in game.lines]
    return [
        reply if line.replies_to is None else Reply(line.replies_to, 1.0, reply.answered)
        for line, reply in zip(said, heeding_labels(said, guesses), strict=True)
    ]
