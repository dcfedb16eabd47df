"""The table of utterances that the `transcripts` stage writes."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from pipeline.base.tables import TableFormat
from pipeline.talk.transcripts.types import Pronoun, Utterance

_PRONOUN = pa.struct([("start", pa.int32()), ("end", pa.int32()), ("player", pa.int16())])
UTTERANCES = TableFormat(
    "utterances",
    3,  # 2 added NOBODY, ABSENT and NO_TIME, and 3 added `replies_to`
    pa.schema(
        [
            ("game", pa.string()),
            ("index", pa.int32()),
            ("start", pa.float64()),  # seconds on the transcript's clock
            ("end", pa.float64()),
            ("speaker", pa.int16()),
            ("speaker_name", pa.string()),
            ("text", pa.string()),
            ("addressee", pa.int16()),
            ("pronouns", pa.list_(_PRONOUN)),
            ("replies_to", pa.int32()),
        ]
    ),
)


def write_utterances(path: Path, utterances: Sequence[Utterance]) -> None:
    rows = [vars(each) | {"pronouns": list(map(vars, each.pronouns))} for each in utterances]
    UTTERANCES.write(path, rows)


def load_utterances(path: Path) -> list[Utterance]:
    return [
        Utterance(**row | {"pronouns": tuple(Pronoun(**each) for each in row["pronouns"])})
        for batch in UTTERANCES.read(path).to_batches(max_chunksize=10_000)
        for row in batch.to_pylist()
    ]
