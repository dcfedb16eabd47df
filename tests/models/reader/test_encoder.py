import shutil
from pathlib import Path

import pytest
import torch
import transformers
from safetensors.torch import load_file

from models.core.language_layers import last_states
from models.reader.bert import Bert
from models.reader.encoder import Encoder, load_frozen_encoder
from models.reader.library import read_talks
from models.reader.reading import _windows
from pipeline.base.errors import InputError
from tests.models.reader.talks import examples_in, reader_card

TEXT = "did you take my card?"


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_layers_run_by_hand_give_what_transformers_gives(encoders, family):
    encoder = load_frozen_encoder(encoders[family], "main", 1, 64)
    batch = transformers.AutoTokenizer.from_pretrained(encoders[family])(TEXT, return_tensors="pt")
    whole = transformers.AutoModel.from_pretrained(encoders[family], attn_implementation="eager")
    expected = whole(**batch, output_hidden_states=True, output_attentions=True)
    tokens = encoder.tokenizer.encode(TEXT, add_special_tokens=False).ids
    states, attention = encoder.read(tokens, torch.arange(len(tokens)), False)
    torch.testing.assert_close(states, expected.hidden_states[1][0, 1:-1])
    torch.testing.assert_close(attention, expected.attentions[0][0, :, 1:-1, 1:-1])


def logits_of(bert, ids):
    (states,) = last_states(bert.layers, bert.embeddings([ids]), [len(ids)])
    return bert.word_logits(states[0], torch.arange(20).expand(len(ids), -1))


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_the_mask_head_gives_what_transformers_gives(encoders, family):
    bert = Bert(encoders[family], None)
    ids = [bert.start, *bert.tokens([TEXT])[0], bert.mask, bert.end]
    expected = transformers.AutoModelForMaskedLM.from_pretrained(encoders[family])
    torch.testing.assert_close(logits_of(bert, ids), expected(torch.tensor([ids]))[0][0, :, :20])
    assert bert.mask not in bert.tokens(["typed [MASK] or <mask>"])[0]


def test_a_model_in_the_older_files_is_read_alike(encoders, tmp_path):
    new = Bert(encoders["bert"], None)
    shutil.copy(Path(encoders["bert"], "config.json"), tmp_path)
    weights = load_file(Path(encoders["bert"], "model.safetensors"))
    renamed = {name.replace("Norm.weight", "Norm.gamma"): each for name, each in weights.items()}
    torch.save(renamed, tmp_path / "pytorch_model.bin")
    vocabulary = new.tokenizer.get_vocab()
    (tmp_path / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)))
    old, ids = Bert(str(tmp_path), None), new.tokenizer.encode(TEXT).ids
    assert old.tokenizer.encode(TEXT).ids == ids
    assert torch.equal(logits_of(old, ids), logits_of(new, ids))


def test_damaged_weights_are_refused(encoders, tmp_path):
    shutil.copytree(encoders["bert"], tmp_path / "cut")
    (tmp_path / "cut/model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="could not be loaded"):
        Bert(str(tmp_path / "cut"), None)


def test_pronouns_need_only_the_talk_near_them(encoders, tmp_path, monkeypatch):
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "store"))
    text = "Ann: Did you take my card?\nBob: No.\n" * 60 + "Cy: Ann, I think he is lying.\n"
    card = reader_card(encoders["bert"])
    talk = examples_in(tmp_path, text, card, unlabelled_too=True)[0].conversation
    encoder, read, windows = load_frozen_encoder(encoders["bert"], "main", 2, 64), Encoder.read, []
    monkeypatch.setattr(Encoder, "read", lambda *given: windows.append(1) or read(*given))
    (near,) = read_talks([talk], encoder, bf16=False, whole=False)
    few = len(windows)
    (whole,) = read_talks([talk], encoder, bf16=False, whole=True)
    assert 0 < 2 * few < len(windows) - few
    for name in ("kept_states", "antecedent_attention", "heading_attention"):
        torch.testing.assert_close(getattr(near.reading, name), getattr(whole.reading, name))
    assert whole.reading.sentence_states.any(1).all()


@pytest.mark.parametrize("tokens", [1, 99, 100, 101, 1000])
def test_windows_keep_each_token_once(tokens):
    windows = list(_windows(tokens, 100))
    assert [token for _, kept in windows for token in range(tokens)[kept]] == [*range(tokens)]
    for seen, kept in windows:
        assert seen.start <= kept.start < kept.stop <= seen.stop <= seen.start + 100


def test_another_architecture_is_refused(encoders):
    with pytest.raises(InputError, match="of type electra"):
        load_frozen_encoder(encoders["electra"], "main", 1, 64)
