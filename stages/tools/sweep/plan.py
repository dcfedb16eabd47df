"""From a sweep to the runs that it needs. Every row is checked before any of them starts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.base.errors import Fault, InputError, raise_if_any, refuse
from pipeline.base.files import fingerprint
from pipeline.base.hashes import folder_hash
from stages import layout
from stages.params import Params, load_params
from stages.tools.sweep.corpora import CorpusFacts, DemoFacts, Facts
from stages.tools.sweep.overrides import Variant, is_demo, model_folders, overridden
from stages.tools.sweep.types import Sweep, SweepRow
from stages.validate import stage_code

CODE = tuple(map(Path, ("pipeline", "models", "stages")))
PIPELINE = Path("dvc.yaml")

_NEEDS = {"frames": ("video",), "crops": ("video", "poses"), "mvit": ("mvit",)}
_NEEDS_IN_WORDS = {"video": "videos", "poses": "poses", "mvit": "MViT files"}


@dataclass(frozen=True)
class Run:
    """One row with one seed. `key` stands for its params, its code and its data."""

    label: str
    variant: Variant
    tasks: tuple[str, ...]
    test_corpus: Path | None  # where that is not the corpus trained on
    key: str


@dataclass(frozen=True)
class PlannedRow:
    row: SweepRow
    params: Params
    trained_on: Facts
    tested_on: Facts
    tasks: tuple[str, ...]  # those with samples
    lacks: str  # what its model needs and a corpus does not have
    runs: tuple[Run, ...]


class Planner:
    def __init__(self, seeds: int, test_corpus: Path | None) -> None:
        self._study = load_params()
        if not all(path.exists() for path in (PIPELINE,)):
            raise refuse(
                Path.cwd(), "this is not a study", "Run this in a folder from `whom init`."
            )
        self._text = layout.PARAMS.read_text(encoding="utf-8-sig")
        self._code = [stage_code(self._study), PIPELINE.read_text(encoding="utf-8")]
        self._seeds, self._test_corpus = seeds, test_corpus and test_corpus.resolve()
        self._known: dict[Path, Facts] = {}

    def plan(self, sweep: Sweep, tasks: Sequence[str]) -> list[PlannedRow]:
        if unknown := [task for task in tasks if task not in sweep.tasks]:
            cause = f"{sweep.name} has no task {unknown[0]!r}"
            raise refuse("--task", cause, f"Choose {', '.join(sweep.tasks)}.")
        wanted = [task for task in sweep.tasks if task in tasks or not tasks]
        settled = self._checked_params(sweep)
        rows = [self._planned(row, settled[row.label], wanted) for row in sweep.rows]
        if not any(row.tasks for row in rows):
            cause = f"there are not both training and test samples of {' or '.join(wanted)}"
            raise refuse(sweep.source, cause, "`whom check` counts a corpus's samples.")
        return rows

    def _checked_params(self, sweep: Sweep) -> dict[str, Params]:
        if not self._test_corpus and any(row.trains_on_test_corpus for row in sweep.rows):
            raise refuse(sweep.source, "it needs a second corpus", "Add --test-corpus FOLDER.")
        faults: list[Fault] = []
        labels: dict[Params, str] = {}
        for row in sweep.rows:
            try:
                params = self._variant(row).params
            except InputError as error:
                faults += [
                    Fault(sweep.source, f"in the row {row.label!r}, {it.cause}", it.fix, row.line)
                    for it in error.faults
                ]
                continue
            if (twin := labels.setdefault(params, row.label)) != row.label:
                cause = f"the rows {twin!r} and {row.label!r} come to the same settings"
                fix = "Change params.yaml, or one of them, so that they differ."
                faults.append(Fault(sweep.source, cause, fix, row.line))
        raise_if_any(faults)
        return {label: params for params, label in labels.items()}

    def _variant(self, row: SweepRow, seed: int | None = None) -> Variant:
        overrides = dict(row.overrides)
        if row.trains_on_test_corpus:
            overrides["corpus"] = str(self._test_corpus)
        return overridden(self._text, overrides | ({} if seed is None else {"train.seed": seed}))

    def _planned(self, row: SweepRow, params: Params, wanted: list[str]) -> PlannedRow:
        folder = params.corpus_folder.resolve()
        elsewhere = None if self._test_corpus == folder else self._test_corpus
        trained_on = DemoFacts() if is_demo(folder) else self._facts(folder)
        tested_on = self._facts(elsewhere) if elsewhere else trained_on
        found = trained_on.tasks_in("train", params) & tested_on.tasks_in("test", params)
        tasks = tuple(task for task in wanted if task in found)
        lacks = " or ".join(
            _NEEDS_IN_WORDS[kind]
            for kind in _NEEDS.get(params.model.visual, ())
            if kind not in trained_on.has & tested_on.has
        )
        runs = []
        for seed in range(params.train.seed, params.train.seed + self._seeds):
            variant = self._variant(row, seed)
            key = self._key(variant.params, trained_on.digest, tested_on.digest)
            runs.append(Run(f"{row.label}, seed {seed}", variant, tasks, elsewhere, key))
        runnable = tuple(runs) if tasks and not lacks else ()
        return PlannedRow(row, params, trained_on, tested_on, tasks, lacks, runnable)

    def _facts(self, folder: Path) -> Facts:
        if folder not in self._known:
            of_study = folder == self._study.corpus_folder.resolve()
            self._known[folder] = CorpusFacts(folder, of_study=of_study)
        return self._known[folder]

    def _key(self, params: Params, *corpora: str) -> str:
        folders = {key: folder_hash(folder) for key, folder in model_folders(params).items()}
        return fingerprint(params.model_dump(exclude={"corpus"}), folders, corpora, self._code)
