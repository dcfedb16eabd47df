"""A sweep as asked for, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pipeline.results.answers.table import Prediction
from pipeline.talk.samples.types import TASKS

# The benchmark trained on, and the one tested on.
Benchmarks = tuple[str | None, str | None]


@dataclass(frozen=True)
class SweepRow:
    label: str
    overrides: Mapping[str, object]  # by dotted key of params.yaml
    against: str | None = None  # the label of its base row
    published: Mapping[Benchmarks, Mapping[str, float]] = field(default_factory=dict)  # % by task
    trains_on_test_corpus: bool = False
    line: int | None = None  # in the user's file


@dataclass(frozen=True)
class Sweep:
    name: str
    title: str
    rows: tuple[SweepRow, ...]
    source: str  # what to blame for a bad row: a file, or the sweep's name
    tasks: tuple[str, ...] = TASKS


@dataclass(frozen=True)
class Result:
    """One row on one task."""

    task: str
    row: SweepRow
    runs: list[list[Prediction]]  # per seed that finished
    remark: str = ""  # why a run is missing
    published: float | None = None
    baseline: float | None = None  # the accuracy of `turns`, as a mean over the same seeds
