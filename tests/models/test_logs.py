import json

from models.core.epochs import Epochs
from models.core.settings import TrainSettings
from models.training.logs import log_epoch, open_log


def test_the_metrics_are_those_of_the_kept_epoch_and_every_epoch_is_printed(tmp_path, capsys):
    epochs = Epochs()
    with open_log(tmp_path / "log") as log:
        for number, accuracy in enumerate([0.9, 0.5, 0.7, 0.6]):
            figures = {"train_loss": 4.0 - number, "val_loss": 1.0, "val_accuracy": accuracy}
            epochs.add(figures, TrainSettings(), can_be_kept=number > 0)
            log_epoch(log, epochs.history[-1])
    metrics = json.loads((tmp_path / "log/metrics.json").read_text())
    assert (metrics["val_accuracy"], metrics["train_loss"]) == (0.7, 2.0)
    assert (metrics["kept_epoch"], metrics["warmup_epochs"]) == (3, 1)
    assert len((tmp_path / "log/plots/metrics/val_accuracy.tsv").read_text().splitlines()) == 5
    last = "Epoch 4: training loss 1.000; validation loss 1.000, accuracy 60.0%."
    assert capsys.readouterr().err.splitlines()[-1] == last
