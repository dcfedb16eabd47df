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
    write_csv(path, _COLUMNS, [_row(answer, rosters[answer.game]) for answer in answers])


def _row(answer: Prediction, players: Sequence[str]) -> list[object]:
    return [
        answer.game,
        answer.task,
        None if math.isnan(answer.start) else answer.start,
        players[answer.speaker],
        PLAYER_TAG.sub(lambda tag: players[int(tag[1])], answer.text),
        None if answer.label is None else label_name(answer.label, players),
        label_name(answer.predicted, players),
        round(answer.confidence, 4),
    ]
