import re
from dataclasses import replace

import numpy as np
import pytest
import torch

from models.core.logits import OTHER_COLUMNS, answers, labels_of
from models.core.saving import load_model, save_model, weights_of
from models.reader.encoder import Encoder
from models.training.fit import fit
from models.training.resume import ResumeFile
from pipeline.base.errors import InputError
from pipeline.talk.transcripts.types import ABSENT, EVERYONE, NOBODY
from tests.models.reader.talks import NAMES, examples_in, made_up_talk, reader_card, untrained

CPU = torch.device("cpu")
both_tasks = pytest.mark.parametrize("task", ["sti", "pcr"])


@pytest.fixture
def roberta(encoders):
    return encoders["roberta"]


@both_tasks
def test_no_label_reaches_the_input(roberta, tmp_path, task):
    card, labelled = reader_card(roberta, task), made_up_talk(6)
    bare = re.sub(r" ?\[[^]]+]", "", labelled)
    wrong = re.sub(r"(\[(?:To )?)\w+]", r"\1Dee]", labelled)
    asked = [
        examples_in(tmp_path, text, card, unlabelled_too=True) for text in (labelled, bare, wrong)
    ]
    model = untrained(card, asked[0])
    first, *others = map(model.logits, asked)
    assert len({tuple(each.sample.label for each in examples) for examples in asked}) == 3
    for logits in others:
        np.testing.assert_array_equal(logits, first)
    reworded = examples_in(tmp_path, labelled.replace("I think", "Yes"), card)
    assert not np.allclose(model.logits(reworded), first)


@both_tasks
def test_reordering_the_roster_only_reorders_the_answers(roberta, tmp_path, task):
    card, text, roster = reader_card(roberta, task), made_up_talk(6), (*NAMES, "Silent", "Mute")
    order = [4, 2, 0, 5, 3, 1]
    examples = examples_in(tmp_path, text, card, roster)
    reordered = examples_in(tmp_path, text, card, [roster[place] for place in order])
    model = untrained(card, examples)
    columns = [*order, *range(-OTHER_COLUMNS, 0)]
    np.testing.assert_array_equal(model.logits(reordered), model.logits(examples)[:, columns])


@both_tasks
def test_it_learns_every_kind_of_answer_and_keeps_it_on_disk(roberta, tmp_path, task):
    card = reader_card(roberta, task, epochs=6)
    train = [
        example
        for seed in range(4)
        for example in examples_in(tmp_path, made_up_talk(10, seed), card, name=f"talk{seed}")
    ]
    unseen = examples_in(tmp_path, made_up_talk(10, seed=9), card)
    model = fit(card, train, [], CPU)
    logits, labels = model.logits(unseen), labels_of(unseen)
    assert set(labels) >= ({EVERYONE, NOBODY} if task == "sti" else {ABSENT})
    assert (answers(logits) == labels).mean() >= 0.9
    save_model(model, tmp_path / "model")
    np.testing.assert_array_equal(load_model(tmp_path / "model").logits(unseen), logits)


def test_training_on_talk_without_names_leaves_what_a_name_means(roberta, tmp_path):
    card = reader_card(roberta, epochs=3)
    text = "Ann: Did you take my card? [To Bob]\nBob: No, it was my mother. [To Ann]\n" * 10
    examples = examples_in(tmp_path, text, card)
    before, after = untrained(card, examples), fit(card, examples, [], CPU)
    for old, new in zip(before.network.members, after.network.members, strict=True):
        assert (new.call_weight, new.name_weight) == (old.call_weight, old.name_weight)


@both_tasks
def test_a_hundred_players_each_get_a_probability(roberta, tmp_path, task):
    card, names = reader_card(roberta, task), [f"Guest{number}" for number in range(100)]
    examples = examples_in(tmp_path, made_up_talk(3, names=names), card, names)
    logits = untrained(card, examples).logits(examples)
    assert np.isfinite(logits[:, :100]).all()
    np.testing.assert_allclose(np.exp(logits).sum(1), 1, atol=1e-4)


@both_tasks
@pytest.mark.parametrize(
    "text",
    ["Ann: He\n", "Ann: ...\nBob: she <mask> </s>\n", "Host: Is he in?\nAnn: He is. Ann? Ann!\n"],
)
def test_the_barest_talks_get_answers(roberta, tmp_path, task, text):
    card = reader_card(roberta, task)
    model = untrained(card, examples_in(tmp_path, made_up_talk(3), card))
    examples = examples_in(tmp_path, text, card, ("Ann", "Bob"), unlabelled_too=True)
    assert examples
    np.testing.assert_allclose(np.exp(model.logits(examples)).sum(1), 1, atol=1e-4)


def test_between_two_people_no_line_is_to_everyone(roberta, tmp_path):
    card = reader_card(roberta)
    text = "Ann: What did you all see?\nBob: A card.\n"
    pair = examples_in(tmp_path, text, card, NAMES[:2], unlabelled_too=True)
    group = examples_in(tmp_path, text, card, unlabelled_too=True)
    model = untrained(card, group)
    assert np.isneginf(model.logits(pair)[:, EVERYONE]).all()
    assert np.isfinite(model.logits(group)[:, EVERYONE]).all()


def test_a_line_is_a_mixture_of_its_sentences(roberta, tmp_path):
    card = reader_card(roberta)
    text = "Ann: Bob, what did you see? Dee, take my card.\n"
    [whole] = examples_in(tmp_path, text, card, unlabelled_too=True)
    said = whole.conversation.lines[0].text
    gap = said.index("?") + 1
    asked = [
        replace(whole, sample=replace(whole.sample, sentence=span))
        for span in (None, (0, gap), (gap + 1, len(said)))
    ]
    line, first, second = np.exp(untrained(card, asked).logits(asked))
    assert (first.argmax(), second.argmax()) == (1, 3)
    assert second[1] < line[1] < first[1]


def test_a_killed_run_ends_with_the_same_weights(roberta, tmp_path, monkeypatch):
    monkeypatch.setattr(ResumeFile, "is_due", lambda _: True)
    card = reader_card(roberta, epochs=3, schedule="linear")
    train, heard = examples_in(tmp_path, made_up_talk(6), card), []
    unbroken = weights_of(fit(card, train, train, CPU).network)

    def killed_after_two(figures):
        heard.append(figures)
        if figures["epoch"] == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(card, train, train, CPU, killed_after_two)
    steps, step = [], torch.optim.AdamW.step
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.optim.AdamW, "step", lambda self: steps.append(step(self)))
        resumed = weights_of(fit(card, train, train, CPU).network)
        after_the_kill = len(steps)
        fit(card, train, train, CPU)
    assert len(steps) - after_the_kill == 3 * after_the_kill
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)


def test_a_talk_is_read_once_for_both_tasks_and_again_if_damaged(roberta, tmp_path, monkeypatch):
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "store"))
    windows, read = [], Encoder.read
    monkeypatch.setattr(Encoder, "read", lambda *all: windows.append(1) or read(*all))
    cards = [reader_card(roberta, task) for task in ("sti", "pcr")]
    lines, pronouns = (examples_in(tmp_path, made_up_talk(6), card) for card in cards)
    model = untrained(cards[0], lines)
    once, before = len(windows), model.logits(lines)
    untrained(cards[1], pronouns).logits(pronouns)
    assert len(windows) == once > 1

    [entry] = (tmp_path / "store" / "readings").iterdir()
    damaged = bytearray(entry.read_bytes())
    damaged[500] ^= 64
    entry.write_bytes(damaged)
    np.testing.assert_array_equal(model.logits(lines), before)
    assert len(windows) == 2 * once


def test_it_refuses_to_be_called_online(roberta, tmp_path):
    card = reader_card(roberta, samples={"online": True})
    with pytest.raises(InputError, match="reads on past the line"):
        fit(card, examples_in(tmp_path, made_up_talk(2), card), [], CPU)
