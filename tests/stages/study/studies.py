"""Small studies on which the real `dvc repro` is quick."""

import re
from pathlib import Path

from ruamel.yaml import YAML

from pipeline.sources.demo.build import build_demo
from pipeline.sources.demo.settings import DemoSettings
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


def git(folder, *arguments):
    return run(
        "git", "-c", "user.name=test", "-c", "user.email=test@localhost", *arguments, cwd=folder
    )
