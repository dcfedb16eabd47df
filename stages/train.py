"""Stage: train one task's model."""

import shutil
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from models.core.card import ModelCard, Source, TrainedOn
from models.core.folders import read_card, save_skipped, task_folders
from pipeline.base.errors import notice
from pipeline.base.files import atomic_folder, write_json
from pipeline.base.machine import load_machine
from pipeline.corpus.scan.lists import scanned_roster
from pipeline.inputs.example import Example
from pipeline.talk.transcripts.types import Utterance
from stages import layout
from stages.params import Params
from stages.stored import stored_examples, stored_links

_Linked = tuple[list[list[Utterance]], list[list[Utterance]]]  # to train on, and to validate on
_NO_LABELS = "no training game has labels for this task."


def run(params: Params, task: str) -> None:
    folders = layout.MODEL / task, layout.TRAINING / task
    if task not in params.tasks:
        reason = "it is not among the tasks in params.yaml."
    elif task not in params.model.traits.tasks:
        reason = f"a {params.model.kind} model does not do this task."
    else:
        train, val = stored_examples(task, params.samples, "train", "val")
        parent = params.train.init and task_folders(Path(params.train.init).expanduser()).get(task)
        card = read_card(parent) if parent else card_for(params, task, train, val)
        links, val_links = stored_links("train", "val") if card.links_replies else ([], [])
        if train or (parent and links):
            card = card_for(params, task, train, val, (links, val_links))
            train_and_save(card, train, val, *folders, (links, val_links))
            return
        reason = _NO_LABELS
    notice(f"{task}: skipped, as {reason}")
    skip(reason, *folders)
    if params.train.init and reason == _NO_LABELS:
        _keep_untuned(Path(params.train.init).expanduser(), task)


def _keep_untuned(parent: Path, task: str) -> None:
    """Someone who has corrected only addressees still wants their pronouns answered."""
    if folder := task_folders(parent).get(task):
        notice(f"{task}: the model of {parent} is kept as it is.")
        with atomic_folder(layout.MODEL / task) as copy:
            shutil.copytree(folder, copy, copy_function=shutil.copyfile, dirs_exist_ok=True)


def skip(reason: str, model_folder: Path, log_folder: Path) -> None:
    save_skipped(reason, model_folder)
    write_json(log_folder / "metrics.json", {})
    (log_folder / "plots").mkdir(exist_ok=True)


def card_for(
    params: Params, task: str, train: list[Example], val: list[Example], linked: _Linked = ([], [])
) -> ModelCard:
    roster = scanned_roster(layout.SCAN)
    games, val_games = (
        {example.sample.game for example in part} | {lines[0].game for lines in talks}
        for part, talks in zip((train, val), linked, strict=True)
    )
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
    return ModelCard(
        task=task,
        model=params.model,
        data=params.data,
        train=params.train,
        trained_on=trained_on,
        rules=roster.rules,
    )


def train_and_save(
    card: ModelCard,
    train: list[Example],
    val: list[Example],
    model_folder: Path,
    log_folder: Path,
    linked: _Linked = ([], []),
) -> None:
    # Imported late, so that a skipped task does not wait for torch.
    from models.core.saving import save_model
    from models.training.fit import fit
    from models.training.logs import log_epoch, open_log
    from pipeline.base.devices import announce_device, choose_device

    machine = load_machine()
    device = choose_device(machine)
    announce_device(device, machine)
    with open_log(log_folder) as log:
        save_model(fit(card, train, val, device, partial(log_epoch, log), linked), model_folder)
