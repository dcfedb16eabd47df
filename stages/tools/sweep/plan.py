"""From a sweep to the runs that it needs. Every row is checked before any of them starts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from pipeline.base.code import text_hash
from pipeline.base.errors import Fault, InputError, raise_if_any, refuse
from pipeline.base.files import fingerprint
from pipeline.base.hashes import folder_hash
from pipeline.base.machine import corpus_place, load_machine
from stages import layout
from stages.params import Params, load_params
from stages.tools.release import check_release
from stages.tools.sweep.corpora import CorpusFacts, DemoFacts, Facts
from stages.tools.sweep.overrides import Variant, model_folders, overridden
from stages.tools.sweep.types import Sweep, SweepRow
from stages.validate import stage_code

PIPELINE = Path("dvc.yaml")

_PAGES = ("identities", "report")  # the stages that shape no score
_NEEDS = {"frames": ("video",), "crops": ("video", "poses"), "mvit": ("mvit",)}
_NEEDS_IN_WORDS = {"video": "videos", "poses": "poses", "mvit": "MViT files"}


@dataclass(frozen=True)
class Run:
    """One row with one seed. `key` stands for its params, code and data, in every clone."""

    label: str
    variant: Variant
    tasks: tuple[str, ...]
    corpus: Path  # on this machine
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
        if not PIPELINE.exists():
            fix = "Run this in a folder from `whom init`."
            raise refuse(Path.cwd(), "this is not a study", fix)
        check_release()
        self._text = layout.PARAMS.read_text(encoding="utf-8-sig")
        self._seeds, self._test_corpus = seeds, test_corpus and test_corpus.resolve()
        self._test_name = self._test_corpus and self._name_of(self._test_corpus)
        self._known: dict[str, Facts] = {}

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
                params = self._variant(row, {}).params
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

    def _variant(self, row: SweepRow, of_run: dict[str, object]) -> Variant:
        overrides = dict(row.overrides) | of_run
        if row.trains_on_test_corpus:
            overrides["corpus"] = self._test_name
        return overridden(self._text, overrides)

    def _planned(self, row: SweepRow, params: Params, wanted: list[str]) -> PlannedRow:
        trained_on = tested_on = DemoFacts() if params.is_demo else self._facts(params.corpus_name)
        folder = trained_on.folder.resolve()
        elsewhere = None if self._test_corpus == folder else self._test_corpus
        if elsewhere and not (tested_on := self._facts(str(self._test_name))).is_whole:
            cause = "some of its videos or pose files are on another machine"
            raise refuse(elsewhere, cause, "Bring them, or run the sweep there.")
        found = trained_on.tasks_in("train", params) & tested_on.tasks_in("test", params)
        tasks = tuple(task for task in wanted if task in found and task in params.tasks)
        lacks = " or ".join(
            _NEEDS_IN_WORDS[kind]
            for kind in _NEEDS.get(params.model.visual, ())
            if kind not in trained_on.has & tested_on.has
        )
        runs = []
        for seed in range(params.train.seed, params.train.seed + self._seeds):
            variant = self._variant(row, {"train.seed": seed, "tasks": list(tasks or params.tasks)})
            key = self._key(variant.params, trained_on.digest, tested_on.digest)
            runs.append(Run(f"{row.label}, seed {seed}", variant, tasks, folder, elsewhere, key))
        runnable = tuple(runs) if tasks and not lacks else ()
        return PlannedRow(row, params, trained_on, tested_on, tasks, lacks, runnable)

    def _name_of(self, folder: Path) -> str:
        """What params.yaml calls a corpus, so that an applied experiment holds no absolute path."""
        for name in (self._study.corpus_name, *load_machine().corpora):
            if corpus_place(name).resolve() == folder:
                return Path(name).as_posix()
        if folder.is_relative_to(Path.cwd()):
            return folder.relative_to(Path.cwd()).as_posix()
        return f"corpora/other/{folder.name}"

    def _facts(self, name: str) -> Facts:
        if name not in self._known:
            folder = self._test_corpus if name == self._test_name else None
            self._known[name] = CorpusFacts(name, folder or corpus_place(name))
        return self._known[name]

    def _key(self, params: Params, *corpora: str) -> str:
        """A model folder counts by its content, wherever it lies."""
        settings = params.model_dump(mode="json", exclude={"corpus", "tasks"})
        for key, folder in model_folders(params).items():
            *sections, name = key.split(".")
            reduce(dict.__getitem__, sections, settings)[name] = folder_hash(folder)
        code = {stage: files for stage, files in stage_code(params).items() if stage not in _PAGES}
        return fingerprint(settings, corpora, code, text_hash(PIPELINE))[:16]
