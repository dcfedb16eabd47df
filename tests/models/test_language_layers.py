import pytest
import torch
import transformers

from models.core.language_layers import _dropout, state_at_mask

IDS = torch.tensor([[5, 6, 7, 8, 9, 10], [11, 12, 13, 1, 1, 1], [14, 15, 16, 17, 1, 1]])
PRESENT, MASKS = (IDS != 1).long(), torch.tensor([4, 0, 3])


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "electra", "distilbert"])
def test_states_and_gradients_are_those_of_transformers(family):
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(family, vocab_size=20, pad_token_id=1, **sizes)
    torch.manual_seed(0)
    language = transformers.AutoModel.from_config(config).eval()
    for weight in language.parameters():
        weight.data.normal_(0, 0.3)  # Biases start at zero, where a missing one would not show.
    direction, results = torch.randn(3, 16), []
    for states in (
        language(IDS, attention_mask=PRESENT)[0][torch.arange(3), MASKS],
        state_at_mask(language, IDS, PRESENT, MASKS),
    ):
        weights = list(language.parameters())
        gradients = torch.autograd.grad((states * direction).sum(), weights, materialize_grads=True)
        results.append([states, *gradients])
    torch.testing.assert_close(*results, atol=1e-5, rtol=1e-4)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = _dropout(torch.ones(999, 401), torch.nn.Dropout(0.1))
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.002)
    assert dropped.max() == pytest.approx(1 / 0.9)
