"""Answers as CSV, by real name."""

import math
from collections.abc import Sequence
from pathlib import Path

from pipeline.base.text.sheets import write_csv
from pipeline.corpus.types import Game
from pipeline.results.answers.table import Prediction
from pipeline.talk.transcripts.label_names import label_name
from pipeline.talk.transcripts.types import PLAYER_TAG

_COLUMNS = ["game", "task", "start", "speaker", "text", "label", "predicted", "confidence"]


def write_answer_sheet(path: Path, answers: Sequence[Prediction], games: Sequence[Game]) -> None:
    rosters = {game.name: game.players for game in games}
    rows = [named_row(answer, rosters[answer.game]) for answer in answers]
    write_csv(path, _COLUMNS, [[row[column] for column in _COLUMNS] for row in rows])


def named_row(answer: Prediction, players: Sequence[str]) -> dict[str, str | float | None]:
    return {
        "game": answer.game,
        "task": answer.task,
        "start": None if math.isnan(answer.start) else answer.start,
        "speaker": players[answer.speaker],
        "text": PLAYER_TAG.sub(lambda tag: players[int(tag[1])], answer.text),
        "label": None if answer.label is None else label_name(answer.label, players),
        "predicted": label_name(answer.predicted, players),
        "confidence": round(answer.confidence, 4),
    }
