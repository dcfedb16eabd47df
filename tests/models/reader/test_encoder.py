import pytest
import torch
import transformers

from models.reader.encoder import load_frozen_encoder
from models.reader.reading import _windows
from pipeline.base.errors import InputError


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_layers_run_by_hand_give_what_transformers_gives(encoders, family):
    encoder = load_frozen_encoder(encoders[family], "main", 1, 64)
    batch = encoder.tokenizer("did you take my card?", return_tensors="pt")
    whole = transformers.AutoModel.from_pretrained(encoders[family], attn_implementation="eager")
    expected = whole(**batch, output_hidden_states=True, output_attentions=True)
    states, attention = encoder.read(batch["input_ids"][0, 1:-1].tolist(), False)
    torch.testing.assert_close(states, expected.hidden_states[1][0, 1:-1])
    torch.testing.assert_close(attention, expected.attentions[0][0, :, 1:-1, 1:-1])


@pytest.mark.parametrize("tokens", [1, 99, 100, 101, 1000])
def test_windows_keep_each_token_once(tokens):
    windows = list(_windows(tokens, 100))
    assert [token for _, kept in windows for token in range(tokens)[kept]] == [*range(tokens)]
    for seen, kept in windows:
        assert seen.start <= kept.start < kept.stop <= seen.stop <= seen.start + 100


def test_another_architecture_is_refused(encoders):
    with pytest.raises(InputError, match="of type electra"):
        load_frozen_encoder(encoders["electra"], "main", 1, 64)
