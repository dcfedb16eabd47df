"""Runs as DVC experiments, which are their only record, so `dvc exp push` and `pull` share them.

They are made in a private clone that shares the study's DVC cache, and fetched back from there.
`dvc exp run --temp` would stash and reset the user's files for every run, and leave out untracked
ones. An experiment's name ends with its run's key.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Self

from dvc.config import Config
from filelock import FileLock, Timeout

from models.core.additions import ADDITIONS
from pipeline.base.code import PACKAGES
from pipeline.base.earlier import cached_folder, dvc_cache
from pipeline.base.errors import refuse
from pipeline.base.files import remove_folder, write_text
from pipeline.base.yaml import parse_yaml, render_yaml
from pipeline.corpus.scan.ledger import LEDGER
from pipeline.results.answers.outcome import OUTCOME, read_outcome
from pipeline.results.answers.table import Prediction, read_predictions
from pipeline.talk.samples.types import TASKS
from stages import layout
from stages.tools.git import Git
from stages.tools.sweep import transfer
from stages.tools.sweep.overrides import model_folders
from stages.tools.sweep.plan import PIPELINE, Run

_LOCK = Path("dvc.lock")
_CLONES = Path(".dvc/tmp/sweeps")
_DVC = (sys.executable, "-m", "dvc")
_TRANSFER = layout.SWEEPS / "transfer" / PIPELINE  # the stage that scores on a second corpus
_TEST_CORPUS = "test-corpus"


class Experiments:
    """A runner, within `with`. The clone is made at the first run: later edits do not reach it."""

    def __init__(self, name: str) -> None:
        self._name, self._git, self._cleanup = name, Git(Path.cwd()), ExitStack()
        if not (Path(".git").exists() and Path(".dvc").is_dir()):
            cause = "this is not the root of both a git and a DVC repository"
            raise refuse(Path.cwd(), cause, "Run this in a folder from `whom init`.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._cleanup.close()

    def answers(self, run: Run, task: str) -> list[Prediction] | None:
        """The answers of a finished run, or None."""
        for file in self._outputs(run, task, transfer.ANSWERS.name):
            if answers := [each for each in read_predictions(file) if each.task == task]:
                return answers
        return None

    def baseline(self, run: Run, task: str) -> float | None:
        """The accuracy of `turns` on the same samples. It is not scored on a second corpus."""
        file = next(self._outputs(run, task, OUTCOME), None)
        return read_outcome(file).baseline_accuracy if file else None

    def train(self, run: Run) -> bool:
        """Returns whether the run succeeded."""
        clone = self._clone
        write_text(clone / layout.PARAMS, run.variant.text)
        _link_model_folders(run, clone)
        # All the tasks, so that those which are not asked for show no earlier run's scores.
        targets = [f"evaluate@{task}" for task in TASKS]
        remove_folder(clone / _TRANSFER.parent)
        if run.test_corpus:
            write_text(clone / _TRANSFER, _transfer_stage(run))
            targets.append(f"{_TRANSFER.as_posix()}:transfer")
        Git(clone)("add", "--all")
        command = [*_DVC, "exp", "run", "--name", self._experiment(run), *targets]
        # Our stdout is for the table.
        return not subprocess.run(command, cwd=clone, env=_environment(run), stdout=2).returncode

    def keep(self, run: Run) -> None:
        """Count the run that was just trained as finished."""
        reference = f"refs/exps/*/{self._experiment(run)}"
        self._git("fetch", "--quiet", "--no-tags", self._clone, f"+{reference}:{reference}")

    def _experiment(self, run: Run) -> str:
        return "-".join([_slug(f"{self._name} {run.label}"), *run.tasks, run.key])

    def _outputs(self, run: Run, task: str, name: str) -> Iterator[Path]:
        """Where DVC's cache has that file of results, for each experiment of this run."""
        lock = _TRANSFER.with_name(_LOCK.name) if run.test_corpus else _LOCK
        pattern, fix = f"refs/exps/*/*/*-{run.key}", "Remove the experiment with `dvc exp remove`."
        for reference in self._git("for-each-ref", "--format=%(refname)", pattern).split():
            text = self._git("show", f"{reference}:{lock.as_posix()}")
            stages = parse_yaml(text, lock, fix)["stages"]
            output = stages["transfer" if run.test_corpus else f"evaluate@{task}"]["outs"][0]
            if (file := cached_folder(dvc_cache(), output["md5"]).get(name)) and file.is_file():
                yield file

    @cached_property
    def _clone(self) -> Path:
        clone = (_CLONES / _slug(self._name)).absolute()
        _CLONES.mkdir(parents=True, exist_ok=True)
        try:
            self._cleanup.enter_context(FileLock(f"{clone}.lock", timeout=0))
        except Timeout:
            raise refuse(self._name, "this sweep is running here already", "Wait for it.") from None
        remove_folder(clone)
        self._cleanup.callback(remove_folder, clone)
        _clone_study(self._git, clone)
        return clone


def _clone_study(git: Git, clone: Path) -> None:
    """At the study's commit, with its uncommitted edits and its new files of code."""
    git("clone", "--quiet", "--shared", "--no-checkout", ".", clone)
    Git(clone)("checkout", "--quiet", "-B", "sweep", git("rev-parse", "HEAD"))
    edited = git.names("diff", "--name-only", "--no-renames", "HEAD")
    wanted = (*PACKAGES, ADDITIONS, PIPELINE, _LOCK, LEDGER)
    new = git.names("ls-files", "--others", "--exclude-standard", *wanted)
    for name in (*edited, *new, ".dvc/config.local"):
        if Path(name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(name, clone / name)
        elif (clone / name).is_file():
            (clone / name).unlink()
    for key, default in (("user.name", "whom sweep"), ("user.email", "whom@localhost")):
        Git(clone)("config", key, git("config", "--default", default, "--get", key))
    with Config(str(clone / ".dvc")).edit("local") as config:
        config["cache"]["dir"] = str(dvc_cache())


def _link_model_folders(run: Run, clone: Path) -> None:
    """Those in the study that git does not hold."""
    for folder in model_folders(run.variant.params).values():
        if not (link := clone / folder).exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(folder.resolve(), target_is_directory=True)
            with (clone / ".git/info/exclude").open("a", encoding="utf-8") as excluded:
                excluded.write(f"/{folder.as_posix()}\n")


def _transfer_stage(run: Run) -> str:
    stage = {
        "cmd": " ".join(["python -m", transfer.__name__, _TEST_CORPUS, *run.tasks]),
        "wdir": "../..",
        "always_changed": True,
        "deps": [(layout.MODEL / task).as_posix() for task in run.tasks],
        "outs": [transfer.ANSWERS.parent.as_posix()],
    }
    return render_yaml({"stages": {"transfer": stage}})


def _environment(run: Run) -> dict[str, str]:
    corpora = {run.variant.params.corpus_name: str(run.corpus), _TEST_CORPUS: str(run.test_corpus)}
    # dvc.yaml says `python`, which must be this one.
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    variables = os.environ | {"WHOM_CORPORA": json.dumps(corpora), "PATH": path}
    if store := variables.get("WHOM_CACHE"):
        variables["WHOM_CACHE"] = str(Path(store).expanduser().absolute())
    return variables


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:80].strip("-") or "sweep"
