from functools import partial

import pytest
import torch

from models.core.model import build_model
from tests.models.reader.talks import examples_in, made_up_talk, reader_card


@pytest.fixture
def model(encoders):
    return build_model(reader_card(encoders["roberta"]))


def calls_in(model, folder, text):
    examples = examples_in(folder, text, model.card, unlabelled_too=True)
    return model.network.calls(model._read(examples, "fp32")[0]).tolist()


def learn_from(model, folder, text):
    read = partial(model._read_talks, precision="fp32")
    model.network.calls.fit_once(examples_in(folder, text, model.card), read)


def test_commas_teach_it_to_find_calls_that_have_none(model, tmp_path):
    text = "Ann: Bob did you take my card?\nBob: No Cy did.\nCy: Well, Dee, yes.\n"
    assert calls_in(model, tmp_path, text) == [0, 0, 1]
    learn_from(model, tmp_path, made_up_talk(20))
    called, spoken_of, set_off = calls_in(model, tmp_path, text)
    assert spoken_of < 0.5 < called < set_off == 1


def test_fine_tuning_keeps_what_it_has_learnt(model, tmp_path):
    learn_from(model, tmp_path, made_up_talk(20))
    first = model.network.calls.weight.clone()
    learn_from(model, tmp_path, made_up_talk(3, seed=1))
    assert first.any() and torch.equal(model.network.calls.weight, first)
