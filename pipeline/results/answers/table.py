"""Answers as Parquet, by Player#."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa

from pipeline.base.tables import TableFormat


@dataclass(frozen=True)
class Answer:
    """`label` and `predicted` are a player or EVERYONE."""

    game: str
    task: str
    line: int
    place: int
    start: float
    speaker: int
    text: str
    label: int | None
    predicted: int
    confidence: float
    probabilities: list[float]  # one per player, then one for Everyone


ANSWERS = TableFormat(
    "answers",
    1,
    pa.schema(
        [
            ("game", pa.string()),
            ("task", pa.string()),
            ("line", pa.int32()),
            ("place", pa.int32()),
            ("start", pa.float64()),
            ("speaker", pa.int16()),
            ("text", pa.string()),
            ("label", pa.int16()),
            ("predicted", pa.int16()),
            ("confidence", pa.float64()),
            ("probabilities", pa.list_(pa.float64())),
        ]
    ),
)


def write_answers(path: Path, answers: Sequence[Answer]) -> None:
    ANSWERS.write(path, [asdict(answer) for answer in answers])


def read_answers(path: Path) -> list[Answer]:
    return [Answer(**row) for row in ANSWERS.rows(path)]
