"""Stage: train one task's model, and the `turns` baseline beside it."""

import shutil
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from models.core.folders import save_skipped, task_folders
from pipeline.base.errors import notice
from pipeline.base.files import atomic_folder, write_json
from pipeline.base.machine import load_machine
from pipeline.corpus.scan.lists import scanned_roster
from pipeline.inputs.example import Example
from stages import layout
from stages.params import Params
from stages.stored import stored_examples


def run(params: Params, task: str) -> None:
    if task not in params.tasks:
        _skip(task, "it is not among the tasks in params.yaml.")
        return
    if task not in params.model.traits.tasks:
        _skip(task, f"a {params.model.kind} model does not do this task.")
        return
    train, val = stored_examples(task, params.samples, "train", "val")
    if train:
        _train(params, task, train, val)
        return
    _skip(task, "no training game has labels for this task.")
    if params.train.init:
        _keep_untuned(Path(params.train.init).expanduser(), task)


def _keep_untuned(parent: Path, task: str) -> None:
    """Someone who has corrected only addressees still wants their pronouns answered."""
    if folder := task_folders(parent).get(task):
        notice(f"{task}: the model of {parent} is kept as it is.")
        with atomic_folder(layout.MODEL / task) as copy:
            shutil.copytree(folder, copy, copy_function=shutil.copyfile, dirs_exist_ok=True)


def _skip(task: str, reason: str) -> None:
    notice(f"{task}: skipped, as {reason}")
    for folder in (layout.MODEL, layout.BASELINE):
        save_skipped(reason, folder / task)
    write_json(layout.TRAINING / task / "metrics.json", {})
    (layout.TRAINING / task / "plots").mkdir(exist_ok=True)


def _train(params: Params, task: str, train: list[Example], val: list[Example]) -> None:
    # Imported late, so that a skipped task does not wait for torch.
    from models.core.card import ModelCard, Source, TrainedOn
    from models.core.devices import announce_device, choose_device
    from models.core.saving import save_model
    from models.training.fit import baseline_card, fit
    from models.training.logs import log_epoch, open_log

    roster = scanned_roster(layout.SCAN)
    games, val_games = ({example.sample.game for example in part} for part in (train, val))
    seen = games | val_games
    corpora = {game.corpus for game in roster.games if game.name in seen}
    origins = [each for each in roster.origins if None in corpora or each.name in corpora]
    corpus = Path(params.corpus).resolve().name
    trained_on = TrainedOn(
        corpus=corpus,
        synthetic=any(origin.synthetic for origin in origins),
        games=sorted(games),
        val_games=sorted(val_games),
        samples=len(train),
        sources=[
            Source(**asdict(replace(origin, name=origin.name or corpus))) for origin in origins
        ],
    )
    card = ModelCard(
        task=task,
        model=params.model,
        data=params.data,
        train=params.train,
        trained_on=trained_on,
        rules=roster.rules,
    )
    machine = load_machine()
    device = choose_device(machine)
    announce_device(device, machine)
    # The baseline goes first: a kill then costs seconds, never a finished model.
    if card.model.traits.is_baseline and params.train.init is None:
        save_skipped("the model is itself the baseline.", layout.BASELINE / task)
    else:
        save_model(fit(baseline_card(card), train, val, device), layout.BASELINE / task)
    with open_log(layout.TRAINING / task) as log:
        save_model(fit(card, train, val, device, partial(log_epoch, log)), layout.MODEL / task)
