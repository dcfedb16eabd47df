"""Answers as CSV, by real name."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.base.text.sheets import write_csv
from pipeline.corpus.types import Game
from pipeline.results.answers.table import Answer
from pipeline.talk.transcripts.types import ABSENT, EVERYONE, NOBODY, PLAYER_TAG

_COLUMNS = ["game", "task", "start", "speaker", "text", "label", "predicted", "confidence"]
OTHER_NAMES = {EVERYONE: "Everyone", NOBODY: "Nobody", ABSENT: "Absent"}


def name_of(player: int, players: Sequence[str]) -> str:
    return OTHER_NAMES[player] if player < 0 else players[player]


def write_answer_sheet(path: Path, answers: Sequence[Answer], games: Sequence[Game]) -> None:
    rosters = {game.name: game.players for game in games}
    rows = [named_row(answer, rosters[answer.game]) for answer in answers]
    write_csv(path, _COLUMNS, [[row[column] for column in _COLUMNS] for row in rows])


def named_row(answer: Answer, players: Sequence[str]) -> dict[str, str | float | None]:
    return {
        "game": answer.game,
        "task": answer.task,
        "start": answer.start,
        "speaker": players[answer.speaker],
        "text": PLAYER_TAG.sub(lambda tag: players[int(tag[1])], answer.text),
        "label": None if answer.label is None else name_of(answer.label, players),
        "predicted": name_of(answer.predicted, players),
        "confidence": round(answer.confidence, 4),
    }
