"""What evaluating one task came to: the file between `evaluate` and `report`."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pipeline.base.errors import refuse
from pipeline.base.files import write_json

_VERSION = 2  # 2 added `corpora`
OUTCOME = "outcome.json"
BASELINE = "the baseline (no language model)"  # ends the description of its scores


@dataclass(frozen=True)
class Outcome:
    task: str
    skipped: str | None = None  # why there are no scores
    selection: str = ""
    # By a description of what was scored: the model first, then what to compare it with.
    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    # The same for each corpus apart, where a study has several.
    corpora: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)

    @property
    def baseline_accuracy(self) -> float | None:
        rows = self.scores.items()
        return next((row["accuracy"] for name, row in rows if name.endswith(BASELINE)), None)


def write_outcome(path: Path, outcome: Outcome) -> None:
    write_json(path, {"version": _VERSION, **asdict(outcome)})


def read_outcome(path: Path) -> Outcome:
    content = json.loads(path.read_bytes())
    if content.pop("version") > _VERSION:
        raise refuse(path, "its format is newer than this whom reads", "Upgrade whom.")
    return Outcome(**content)
