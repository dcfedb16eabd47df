"""Small studies on which the real `dvc repro` is quick."""

import re
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from dvc.exceptions import ReproductionError
from dvc.repo import Repo
from ruamel.yaml import YAML

from pipeline.sources.demo.build import build_demo
from pipeline.sources.demo.settings import DemoSettings
from stages.params import load_params
from tests.helpers import run

QUICK = {"model.kind": "turns", "train.epochs": 2, "train.warmup_epochs": 0}


def small_corpus(folder, rendered_games=1, games=5):
    """Simulated games with labels for STI alone, so that the other tasks are skipped."""
    build_demo(folder, DemoSettings(games=games, rendered_games=rendered_games, lines=8))
    for path in (folder / "transcripts").iterdir():
        lines = []
        for line in path.read_text().splitlines():
            head, _, text = line.partition("): ")
            label = re.search(r" \[To \w+\]$", text)
            lines.append(f"{head}): did you take it?{label[0] if label else ''}\n")
        path.write_text("".join(lines))
    return folder


def set_params(study, changes):
    yaml, path = YAML(), Path(study) / "params.yaml"
    params = yaml.load(path)
    for key, value in changes.items():
        *sections, name = key.split(".")
        place = params
        for section in sections:
            place = place[section]
        place[name] = value
    yaml.dump(params, path)


def repro(study, **options):
    """The stages that ran, and everything that was printed."""
    result = run("dvc", "repro", cwd=study, **options)
    return set(re.findall(r"Running stage '(.+)'", result.stdout)), result.stdout + result.stderr


def repro_here(study, *targets):
    """The real DVC, with it and the stages in this process, which saves their start-up.

    Gives the stages that ran. A stage's `InputError` is raised as it is.
    """
    ran = set()

    def run_stage(_shell, command, **_options):
        stage, *task = command.split()[4:]
        ran.add("@".join([stage, *task]))
        import_module(f"stages.{stage}").run(load_params(), *task)

    with chdir(study), patch("dvc.stage.run._run", run_stage), Repo(".") as repo:
        try:
            repo.reproduce(list(targets) or None)
        except ReproductionError as error:
            raise error.__cause__ from None
    return ran


def git(folder, *arguments, **options):
    return run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        *arguments,
        cwd=folder,
        **options,
    )
