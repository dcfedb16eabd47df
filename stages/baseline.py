"""Stage: train one task's `turns` baseline, which is scored beside the model."""

from stages import layout
from stages.params import Params
from stages.stored import stored_examples
from stages.train import card_for, skip, train_and_save


def run(params: Params, task: str) -> None:
    folders = layout.BASELINE / task, layout.BASELINE_TRAINING / task
    if not params.needs_baseline(task):
        skip("no model of this task needs one.", *folders)
        return
    train, val = stored_examples(task, params.samples, "train", "val")
    if not train:
        skip("no training game has labels for this task.", *folders)
        return
    # Imported late, so that a skipped task does not wait for torch.
    from models.training.fit import baseline_card

    train_and_save(baseline_card(card_for(params, task, train, val)), train, val, *folders)
