"""Runs as DVC experiments, in a private clone that shares the study's DVC cache.

`dvc exp run --temp` would stash and reset the user's files for every run, leave out untracked
ones, and repeat the `persist` stages each time. Each experiment is fetched back into the study.
"""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from pipeline.base.errors import refuse
from pipeline.base.files import remove_folder, write_text
from pipeline.base.machine import load_machine
from pipeline.base.yaml import parse_yaml, render_yaml
from pipeline.results.answers.table import Prediction, read_predictions
from stages import layout
from stages.params import load_params
from stages.tools.sweep import transfer
from stages.tools.sweep.plan import CODE, PIPELINE, Run

_LOCK = Path("dvc.lock")
_CLONES = Path(".dvc/tmp/sweeps")
_DVC = (sys.executable, "-m", "dvc")


class Experiments:
    """A runner, within `with`. The clone is made at the first run: later edits do not reach it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._clone = (_CLONES / _slug(name)).absolute()
        self._cleanup = ExitStack()
        self._scanned: dict[Path, bytes] | None = None
        self._corpus: Path | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._cleanup.close()

    def __call__(self, run: Run) -> dict[str, list[Prediction]] | None:
        if self._scanned is None:
            self._open()
        self._lay_out(run)
        name = f"{_slug(f'{self._name} {run.label}')}-{run.key[:6]}"
        last = "train" if run.test_corpus else "evaluate"
        targets = [f"{last}@{task}" for task in run.tasks]
        if not self._succeeds(*_DVC, "exp", "run", "--name", name, *targets):
            self._corpus = None
            return None
        reference = f"refs/exps/*/{name}"
        _output("git", "fetch", "--quiet", "--no-tags", self._clone, f"+{reference}:{reference}")
        if run.test_corpus and not self._succeeds(
            sys.executable, "-m", transfer.__name__, run.test_corpus, *run.tasks
        ):
            return None
        return answers_of(run, self._clone)

    def _open(self) -> None:
        if not (Path(".git").exists() and Path(".dvc").is_dir()):
            cause = "this is not the root of both a git and a DVC repository"
            raise refuse(Path.cwd(), cause, "Run this in a folder from `whom init`.")
        self._environment, self._own_corpus = _environment(), load_params().corpus_folder.resolve()
        _CLONES.mkdir(parents=True, exist_ok=True)
        try:
            self._cleanup.enter_context(FileLock(f"{self._clone}.lock", timeout=0))
        except Timeout:
            raise refuse(self._name, "this sweep is running here already", "Wait for it.") from None
        remove_folder(self._clone)
        self._cleanup.callback(remove_folder, self._clone)
        _clone_study(self._clone)
        self._scanned = {path: path.read_bytes() for path in (_LOCK,) if path.exists()}

    def _lay_out(self, run: Run) -> None:
        corpus = run.variant.params.corpus_folder.resolve()
        if corpus != self._corpus:
            # What one corpus's scan remembers must neither reach another's nor be lost to it.
            for folder in (layout.WORK, layout.RESULTS):
                remove_folder(self._clone / folder)
            (self._clone / _LOCK).unlink(missing_ok=True)
            (self._clone / layout.WORK).mkdir()
            for path, content in (
                (self._scanned or {}).items() if corpus == self._own_corpus else ()
            ):
                (self._clone / path).write_bytes(content)
            self._corpus = corpus
        self._forget_other_results(run)
        write_text(self._clone / layout.PARAMS, run.variant.text)
        _output("git", "add", "--all", cwd=self._clone)

    def _forget_other_results(self, run: Run) -> None:
        """Or `dvc exp show` would give an earlier run's scores as this one's."""
        remove_folder(self._clone / layout.EVALUATION)
        if not (path := self._clone / _LOCK).exists():
            return
        kinds = ("train",) if run.test_corpus else ("train", "evaluate")
        kept = {f"{kind}@{task}" for kind in kinds for task in run.tasks}
        lock = parse_yaml(path.read_bytes(), _LOCK, "Put it back with `git checkout -- dvc.lock`.")
        lock["stages"] = {
            name: stage
            for name, stage in lock["stages"].items()
            if name in kept or not re.match("train@|evaluate@|report$", name)
        }
        write_text(path, render_yaml(lock))

    def _succeeds(self, *command: str | Path) -> bool:
        # Our stdout is for the table.
        done = subprocess.run(command, cwd=self._clone, env=self._environment, stdout=2)
        return done.returncode == 0


def answers_of(run: Run, root: Path) -> dict[str, list[Prediction]]:
    """What a finished run left under `root`."""
    files = [root / layout.EVALUATION / task / "predictions.parquet" for task in run.tasks]
    if run.test_corpus:
        files = [root / transfer.ANSWERS]
    answers = [answer for file in files if file.exists() for answer in read_predictions(file)]
    return {task: [each for each in answers if each.task == task] for task in run.tasks}


def _clone_study(clone: Path) -> None:
    """At the study's commit, with its uncommitted edits and its new files of code."""
    _output("git", "clone", "--quiet", "--shared", "--no-checkout", ".", clone)
    commit = _output("git", "rev-parse", "HEAD")
    _output("git", "checkout", "--quiet", "-B", "sweep", commit, cwd=clone)
    edited = _output("git", "diff", "--name-only", "--no-renames", "-z", "HEAD")
    new = _output("git", "ls-files", "--others", "--exclude-standard", "-z", *CODE, PIPELINE)
    for name in filter(None, f"{edited}\0{new}\0.dvc/config.local".split("\0")):
        if Path(name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(name, clone / name)
        elif (clone / name).is_file():
            (clone / name).unlink()
    for key, default in (("user.name", "whom sweep"), ("user.email", "whom@localhost")):
        value = _output("git", "config", "--default", default, "--get", key)
        _output("git", "config", key, value, cwd=clone)
    cache = Path(_output(*_DVC, "cache", "dir")).absolute()
    _output(*_DVC, "cache", "dir", "--local", cache, cwd=clone)


def _environment() -> dict[str, str]:
    """local.yaml goes as variables, since its paths are relative to the study."""
    machine = load_machine().model_dump(exclude_unset=True)
    machine.pop("corpora", None)
    variables = os.environ | {f"WHOM_{key.upper()}": str(each) for key, each in machine.items()}
    variables.pop("WHOM_LOCAL", None)
    if os.sep in (python := variables.get("WHOM_ALPHAPOSE_PYTHON", "")):
        variables["WHOM_ALPHAPOSE_PYTHON"] = str(Path(python).expanduser().absolute())
    if store := variables.get("WHOM_CACHE"):
        variables["WHOM_CACHE"] = str(Path(store).expanduser().absolute())
    # dvc.yaml says `python`, which must be this one.
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    return variables | {"PATH": path}


def _output(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        place = " ".join(map(str, command))
        raise refuse(place, f"it failed: {done.stderr.strip()}", "Mend that, and try again.")
    return done.stdout.rstrip("\r\n")


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:80].strip("-") or "sweep"
