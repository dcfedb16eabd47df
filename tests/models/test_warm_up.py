"""The paper's warm-up, on poses that alone give the answer."""

import numpy as np
import torch

from models.core.logits import answers, labels_of
from models.core.model import build_model
from models.training import loop
from models.training.resume import ResumeFile
from models.training.trainer import Trainer
from pipeline.base.progress import progress_bars
from pipeline.base.skeleton import JOINT
from tests.models.tiny import make_card, make_examples

REACH_FOR = [(300, 0), (0, 300), (-300, 0), (0, -300)]
EPOCHS = 24


def pointing(count, seed):
    examples = make_examples(count, seed, before=(), after=())
    for example in examples:
        joints = example.window.keypoints[example.sample.speaker, :, :, :2]
        joints[:, JOINT["right_wrist"]] = joints[:, JOINT["nose"]] + REACH_FOR[example.sample.label]
    return examples


def accuracies_at_the_switch(bert, seed):
    train = {"warmup_epochs": EPOCHS, "permute": False, "mirror": False, "learning_rate": 5e-4}
    card, val = make_card(bert, "paper", train=train), pointing(60, seed=1)
    torch.manual_seed(seed)
    trainer = Trainer(build_model(card), pointing(96, 0), val, card.train, torch.device("cpu"))
    trainer.set_training()
    for trainer.position.epoch in range(EPOCHS):
        for rows in trainer.epoch_batches():
            trainer.step(rows)

    def accuracy():
        return (answers(trainer.validation_logits()) == labels_of(val)).mean()

    before = accuracy()
    trainer.position.epoch = EPOCHS
    after = accuracy()
    trainer.model.network.fusion = build_model(card).network.fusion
    return before, after, accuracy()


def test_accuracy_survives_the_switch_to_fusion(bert):
    runs = [accuracies_at_the_switch(bert, seed) for seed in range(3)]
    before, after, with_another_start = np.mean(runs, axis=0)
    print(before, after, with_another_start)
    assert before > 0.9 and after > 0.65 > with_another_start


def test_the_time_left_is_not_judged_by_the_faster_steps_of_the_warm_up(bert, monkeypatch, capsys):
    card = make_card(bert, "paper", train={"warmup_epochs": 3, "epochs": 2, "batch_size": 4})
    trainer = Trainer(build_model(card), pointing(8, 0), [], card.train, torch.device("cpu"))
    clock, bars, step = [1000.0], progress_bars(), trainer.step

    def timed_step(rows):
        clock[0] += 1 if trainer.position.epoch < 3 else 60
        return step(rows)

    bars.get_time, trainer.step = lambda: clock[0], timed_step
    monkeypatch.setattr(loop, "progress_bars", lambda: bars)
    trainer.run("Training", ResumeFile("key"), lambda figures: None)
    said = capsys.readouterr().err.splitlines()
    assert said[1:3] == ["Training: 50%, 0:02:00 left", "Training: 75%, 0:01:00 left"]


def test_bf16_does_not_round_the_pixels(bert):
    visual = build_model(make_card(bert, "paper")).network.visual.eval()
    with torch.autocast("cpu", torch.bfloat16):
        near, far = visual._points(torch.tensor([[600.0, 600.0], [601.0, 601.0]]))
    assert not torch.equal(near, far)
