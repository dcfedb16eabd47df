"""predictions.parquet: a model's answer to each test sample, with players as numbers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa

from pipeline.base.tables import TableFormat


@dataclass(frozen=True)
class Prediction:
    """`label` and `predicted` are a player, EVERYONE, NOBODY or ABSENT."""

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
    # One per player, then Everyone, then Nobody (STI) or Absent (PCR) if the model can say so.
    probabilities: list[float]


PREDICTIONS = TableFormat(
    "answers",
    2,  # 2 added NOBODY and ABSENT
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


def write_predictions(path: Path, answers: Sequence[Prediction]) -> None:
    PREDICTIONS.write(path, [asdict(answer) for answer in answers])


def read_predictions(path: Path) -> list[Prediction]:
    return [Prediction(**row) for row in PREDICTIONS.rows(path)]
