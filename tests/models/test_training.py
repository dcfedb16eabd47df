import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from models.core.model import build_model
from models.core.saving import load_model, save_model, weights_of
from models.evaluation.scores import evaluate
from models.evaluation.scoring import probabilities_of
from models.training import resume
from models.training.fit import baseline_card, fit
from models.training.trainer import Trainer
from pipeline.base.errors import InputError
from pipeline.base.files import store_folder
from pipeline.talk.transcripts.types import ABSENT, EVERYONE, NOBODY
from tests.models.scoring import logits, random_model
from tests.models.tiny import make_card, make_example, make_examples

CPU = torch.device("cpu")
TRAIN, VAL = make_examples(48), make_examples(32, seed=1)


def equal_weights(first, second):
    first, second = weights_of(first.network), weights_of(second.network)
    return all(torch.equal(first[name], second[name]) for name in first)


def test_the_baseline_learns_that_the_addressee_answers(bert):
    model = fit(baseline_card(make_card(bert)), TRAIN, VAL, CPU)
    assert model.tokenizer is None
    assert evaluate(model, make_examples(40, seed=2))[0]["accuracy"] == 1


@pytest.mark.parametrize("kind", ["paper", "pointer"])
@pytest.mark.parametrize(("task", "labels"), [("sti", [EVERYONE, NOBODY]), ("pcr", [ABSENT])])
def test_answers_that_are_no_player_can_be_learnt(bert, kind, task, labels):
    others = [
        make_example(label=label, text=f"{text} (To [MASK])", after=(), before=())
        for label, text in zip(labels, ["yes yes yes yes yes yes why?", "no"], strict=False)
    ]
    train = {"epochs": 12, "language_learning_rate": 3e-3}
    data = {"samples": {"everyone": True, "nobody": True, "absent": True}}
    card = make_card(bert, kind, task, data, train, visual="none")
    _, (usual, *given) = evaluate(fit(card, TRAIN[:16] + others * 16, [], CPU), [VAL[0], *others])
    assert [each.predicted for each in given] == labels and usual.predicted >= 0
    assert len(usual.probabilities) == 4 + 2 and sum(usual.probabilities) == pytest.approx(1)


def test_fine_tuning_can_add_nobody(bert, tmp_path):
    source = fit(make_card(bert), TRAIN, [], CPU)
    save_model(source, tmp_path / "sti")
    barely = {"init": str(tmp_path), "learning_rate": 1e-9, "language_learning_rate": 0}
    tuned = fit(make_card(bert, data={"samples": {"nobody": True}}, train=barely), VAL, [], CPU)
    np.testing.assert_allclose(logits(tuned, *VAL)[:, :4], logits(source, *VAL)[:, :4], atol=1e-4)
    assert np.isfinite(logits(tuned, *VAL)[:, NOBODY]).all()


@pytest.mark.parametrize("kind", ["paper", "pointer"])
@pytest.mark.parametrize("family", ["bert", "roberta", "electra"])
def test_a_saved_model_answers_the_same_without_its_source(encoders, tmp_path, kind, family):
    model = fit(make_card(encoders[family], kind, train={"warmup_epochs": 1}), TRAIN, VAL, CPU)
    gone = model.card.model.model_copy(update={"language_model": str(tmp_path / "gone")})
    model.card = model.card.model_copy(update={"model": gone})
    save_model(model, tmp_path / "sti")
    loaded = load_model(tmp_path / "sti")
    assert loaded.card == model.card
    np.testing.assert_allclose(logits(loaded, *VAL), logits(model, *VAL), atol=1e-5)
    assert {path.suffix for path in tmp_path.rglob("*.*")} == {".json", ".safetensors"}


@pytest.mark.parametrize("kind", ["paper", "pointer"])
@pytest.mark.parametrize("killed_at", [2, 8])
def test_an_interrupted_run_ends_with_the_same_weights(bert, monkeypatch, kind, killed_at):
    card = make_card(bert, kind, train={"warmup_epochs": 1, "epochs": 3, "schedule": "linear"})
    whole_log, resumed_log, steps = [], [], []
    whole = fit(card, TRAIN, VAL, CPU, whole_log.append)

    def counted_step(trainer, rows, step=Trainer.step):
        steps.append(rows)
        if len(steps) == killed_at:
            raise KeyboardInterrupt
        return step(trainer, rows)

    monkeypatch.setattr(resume.ResumeFile, "is_due", lambda _: True)
    monkeypatch.setattr(Trainer, "step", counted_step)
    with pytest.raises(KeyboardInterrupt):
        fit(card, TRAIN, VAL, CPU)
    resumed = fit(card, TRAIN, VAL, CPU, resumed_log.append)
    assert len(steps) == 4 * 3 + 1  # only the interrupted step ran twice
    assert equal_weights(resumed, whole)
    assert resumed_log == whole_log
    assert resumed.card == whole.card
    assert not list(store_folder("training").rglob("*.safetensors"))


def test_another_seed_gives_another_model(bert):
    first, second = (fit(make_card(bert, train={"seed": seed}), TRAIN, [], CPU) for seed in (0, 1))
    assert not equal_weights(first, second)


def test_the_best_epoch_is_kept_and_patience_ends_the_run():
    # The validation labels contradict the training ones, so every epoch is worse than the last.
    contrary = [
        replace(each, sample=replace(each.sample, label=each.sample.speaker)) for each in VAL
    ]
    train = {"epochs": 30, "patience": 2, "select_by": "loss"}
    log = []
    model = fit(make_card(kind="turns", train=train), TRAIN, contrary, CPU, log.append)
    assert [figures["epoch"] for figures in log] == [1, 2, 3]
    assert model.card.selection.startswith("Kept epoch 1 of 3")
    assert equal_weights(model, fit(make_card(kind="turns"), TRAIN, [], CPU))


def test_with_no_validation_games_the_last_epoch_is_kept(capsys):
    model = fit(make_card(kind="turns", train={"epochs": 2}), TRAIN[:1], [], CPU)
    assert "Kept the last epoch, 2" in capsys.readouterr().err
    assert model.card.temperature == 1


def test_frozen_layers_stay_as_they_were(bert):
    card = make_card(bert, "paper", train={"frozen_layers": 1})
    start, end = (
        weights_of(each.network) for each in (build_model(card), fit(card, TRAIN, [], CPU))
    )
    moved = {name for name in start if not torch.equal(start[name], end[name])}
    assert any("language.encoder.layer.1" in name for name in moved)
    assert not any("language.encoder.layer.0" in name or "embeddings" in name for name in moved)


@pytest.mark.parametrize("kind", ["paper", "pointer"])
def test_the_warm_up_neither_tokenises_nor_reads_words(bert, kind, monkeypatch):
    model = build_model(make_card(bert, kind, train={"warmup_epochs": 1}))
    calls = []
    model.network.language.get_input_embeddings().register_forward_hook(lambda *_: calls.append(1))
    with monkeypatch.context() as patch:
        patch.setattr("models.core.text.Templater.template", lambda *_: calls.append(1))
        trainer = Trainer(model, TRAIN, VAL, model.card.train, CPU)
        trainer.step(trainer.epoch_batches()[0])
        trainer.validation_logits()
    assert not calls
    trainer.position.epoch = 1
    trainer.step(np.arange(4))
    assert calls


def test_fine_tuning_starts_from_the_saved_weights(bert, tmp_path):
    source = fit(make_card(bert, train={"epochs": 3}), TRAIN, [], CPU)
    save_model(source, tmp_path / "sti")
    barely = {"init": str(tmp_path), "learning_rate": 1e-9, "language_learning_rate": 0}
    tuned = fit(make_card("never loaded", "paper", train=barely), VAL, [], CPU)
    assert tuned.card.model == source.card.model
    np.testing.assert_allclose(logits(tuned, *VAL), logits(source, *VAL), atol=1e-4)


@pytest.mark.parametrize(
    ("precision", "has_bf16", "expected"),
    [("auto", True, torch.bfloat16), ("auto", False, torch.float32), ("fp32", True, torch.float32)],
)
@pytest.mark.parametrize("kind", ["paper", "pointer"])
def test_a_cpu_with_bf16_trains_the_language_model_in_it(
    bert, monkeypatch, kind, precision, has_bf16, expected
):
    monkeypatch.setattr("models.core.precision.cpu_has_bf16", lambda: has_bf16)
    card = make_card(bert, kind, train={"precision": precision})
    model, types = build_model(card), []
    layer = model.network.language.base_model.encoder.layer[0].intermediate
    layer.register_forward_hook(lambda _layer, _inputs, output: types.append(output.dtype))
    Trainer(model, TRAIN, [], card.train, CPU).step(np.arange(4))
    logits(model, *VAL)
    assert types == [expected, torch.float32]


def test_scoring_in_bf16_is_close_and_only_when_asked(bert, monkeypatch):
    monkeypatch.setattr("models.core.precision.cpu_has_bf16", lambda: True)
    exact, fast = (
        probabilities_of(random_model(make_card(bert, scoring_precision=precision)), VAL)
        for precision in ("fp32", "auto")
    )
    assert 1e-6 < np.abs(fast - exact).max() < 0.05


def test_only_layers_that_learn_have_dropout(bert):
    card = make_card(bert, "paper", train={"frozen_layers": 1})
    trainer = Trainer(build_model(card), TRAIN, [], card.train, CPU)
    trainer.set_training()
    layers = trainer.model.network.language.base_model.encoder.layer
    assert [layer.training for layer in layers] == [False, True]


def test_mixed_precision_trains(bert):
    full = fit(make_card(bert, "paper"), TRAIN, VAL, CPU)
    mixed = fit(make_card(bert, "paper", train={"precision": "bf16"}), TRAIN, VAL, CPU)
    assert not equal_weights(mixed, full)
    np.testing.assert_allclose(logits(mixed, *VAL), logits(full, *VAL), atol=0.5)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "weights.safetensors").write_bytes(b"cut"), "cannot be read"),
        (lambda folder: (folder / "model.json").write_text("[1"), "does not describe"),
        (lambda folder: (folder / "model.json").write_text(json.dumps({"version": 99})), "Upgrade"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, damage, message):
    save_model(build_model(make_card(kind="turns")), tmp_path / "sti")
    damage(tmp_path / "sti")
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "sti")
