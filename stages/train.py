"""Stage: train one task's model, and the `turns` baseline beside it."""

from functools import partial

from models.core.folders import save_skipped
from pipeline.base.errors import notice
from pipeline.base.files import write_json
from pipeline.base.machine import load_machine
from pipeline.corpus.scan.lists import scanned_roster
from pipeline.inputs.example import Example
from stages import layout
from stages.params import Params
from stages.stored import stored_examples


def run(params: Params, task: str) -> None:
    if task not in params.model.traits.tasks:
        _skip(task, f"a {params.model.kind} model does not do this task.")
        return
    train, val = stored_examples(task, "train", "val")
    if train:
        _train(params, task, train, val)
    else:
        _skip(task, "no training game has labels for this task.")


def _skip(task: str, reason: str) -> None:
    notice(f"{task}: skipped, as {reason}")
    for folder in (layout.MODEL, layout.BASELINE):
        save_skipped(reason, folder / task)
    write_json(layout.TRAINING / task / "metrics.json", {})
    (layout.TRAINING / task / "plots").mkdir(exist_ok=True)


def _train(params: Params, task: str, train: list[Example], val: list[Example]) -> None:
    # Imported late, so that a skipped task does not wait for torch.
    from models.core.card import ModelCard, TrainedOn
    from models.core.devices import choose_device
    from models.core.saving import save_model
    from models.training.fit import baseline_card, fit
    from models.training.logs import log_epoch, open_log

    trained_on = TrainedOn(
        corpus=params.corpus_folder.resolve().name,
        synthetic=scanned_roster(layout.SCAN).synthetic,
        games=sorted({example.sample.game for example in train}),
        samples=len(train),
    )
    card = ModelCard(
        task=task, model=params.model, data=params.data, train=params.train, trained_on=trained_on
    )
    device = choose_device(load_machine())
    # The baseline goes first: a kill then costs seconds, never a finished model.
    if card.model.traits.is_baseline and params.train.init is None:
        save_skipped("the model is itself the baseline.", layout.BASELINE / task)
    else:
        save_model(fit(baseline_card(card), train, val, device), layout.BASELINE / task)
    with open_log(layout.TRAINING / task) as log:
        save_model(fit(card, train, val, device, partial(log_epoch, log)), layout.MODEL / task)
