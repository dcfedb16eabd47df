"""A published BERT or RoBERTa encoder, opened without transformers.

Importing transformers' models takes longer than answering a short talk. The layers here have the
same parts under the same names, so the published weights and `language_layers` fit both.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from models.core.language import LANGUAGE_FIX, load_tokenizer
from pipeline.base.errors import refuse
from pipeline.base.hub import CONFIG, TOKENIZER, WEIGHTS, HubModel
from pipeline.inputs.pretrained import explaining

_TYPES = ("bert", "roberta", "xlm-roberta")
# How published files name the weights, and how they are named here.
_RENAMED = {
    "roberta.": "",
    "bert.": "",
    "encoder.layer.": "layers.",
    "embeddings.LayerNorm": "norm",
    "embeddings.word_embeddings": "words",
    "embeddings.position_embeddings": "positions",
    "embeddings.token_type_embeddings": "segments",
    "cls.predictions.": "lm_head.",
    "transform.dense": "dense",
    "transform.LayerNorm": "layer_norm",
    ".gamma": ".weight",
    ".beta": ".bias",
}


def _part(**members: Any) -> Any:
    part = nn.Module()
    for name, member in members.items():
        setattr(part, name, member)
    return part


def _layer(config: dict[str, Any]) -> nn.Module:
    width, inner = config["hidden_size"], config["intermediate_size"]

    def output(inputs: int) -> nn.Module:
        norm = nn.LayerNorm(width, config.get("layer_norm_eps", 1e-12))
        dropout = nn.Dropout(config["hidden_dropout_prob"])
        return _part(dense=nn.Linear(inputs, width), LayerNorm=norm, dropout=dropout)

    own = _part(
        **{name: nn.Linear(width, width) for name in ("query", "key", "value")},
        num_attention_heads=config["num_attention_heads"],
        scaling=(width / config["num_attention_heads"]) ** -0.5,
        dropout=nn.Dropout(config["attention_probs_dropout_prob"]),
    )
    intermediate = nn.Sequential()
    intermediate.add_module("dense", nn.Linear(width, inner))
    attention = _part(self=own, output=output(width))
    return _part(
        attention=attention, intermediate=intermediate.append(nn.GELU()), output=output(inner)
    )


class Bert(nn.Module):
    """It starts frozen. What users typed stays text, even `<mask>` or `[SEP]`."""

    def __init__(self, name: str, revision: str | None) -> None:
        super().__init__()
        folder = HubModel(name, revision, [CONFIG, TOKENIZER, WEIGHTS]).folder()
        with explaining(name, "language model", LANGUAGE_FIX):
            config = json.loads((folder / "config.json").read_bytes())
            if config["model_type"] not in _TYPES or config["hidden_act"] != "gelu":
                kind = f"{config['model_type']}, with {config.get('hidden_act', 'no gelu')}"
                cause = f"a reader model cannot use a language model of type {kind}"
                raise refuse(name, cause, f"Choose one of type {', '.join(_TYPES)}, with gelu.")
            self._load(config, _weights_in(folder))
            self.tokenizer = _tokenizer_in(folder)
            self.start, self.end = self.tokenizer.encode("").ids
        masks = [e for e in map(self.tokenizer.token_to_id, ("[MASK]", "<mask>")) if e is not None]
        if not masks:
            raise refuse(name, "this language model has no mask token", LANGUAGE_FIX)
        self.mask = masks[0]
        self.width: int = config["hidden_size"]
        # RoBERTa's positions count on from its padding index.
        self._first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self.longest_input = len(self.positions.weight) - self._first
        self.eval().requires_grad_(False)

    def _load(self, config: dict[str, Any], weights: dict[str, Tensor]) -> None:
        def table(name: str) -> nn.Module:
            return _part(weight=nn.Parameter(weights[f"{name}.weight"]))

        width, epsilon = config["hidden_size"], config.get("layer_norm_eps", 1e-12)
        self.words: Any = table("words")
        self.positions: Any = table("positions")
        self.segments: Any = table("segments")
        self.lm_head = None
        with torch.device("meta"):  # so that no weights are drawn, only to be replaced
            self.norm = nn.LayerNorm(width, epsilon)
            self.layers = nn.ModuleList(_layer(config) for _ in range(config["num_hidden_layers"]))
            if "lm_head.bias" in weights:
                norm, bias = nn.LayerNorm(width, epsilon), nn.Parameter(weights["lm_head.bias"])
                self.lm_head = _part(dense=nn.Linear(width, width), layer_norm=norm, bias=bias)
        self.load_state_dict({name: weights[name] for name in self.state_dict()}, assign=True)

    @property
    def device(self) -> torch.device:
        return self.words.weight.device

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Without the marks of the start and the end."""
        return [each.ids for each in self.tokenizer.encode_batch(texts, add_special_tokens=False)]

    def embeddings(self, texts: Sequence[Sequence[int]]) -> Tensor:
        """(token, feature), with the texts end to end."""
        ids = [token for text in texts for token in text]
        places = [self._first + place for text in texts for place in range(len(text))]
        states = self.words.weight[ids] + self.segments.weight[0]
        return self.norm(states + self.positions.weight[places])

    def word_logits(self, states: Tensor, words: Tensor) -> Tensor:
        """(state, word), for each state's own words. Without a mask head, all words are equal."""
        if (head := self.lm_head) is None:
            return torch.zeros(words.shape)
        states = head.layer_norm(functional.gelu(head.dense(states)))
        return ((self.words.weight[words] * states[:, None]).sum(2) + head.bias[words]).cpu()


def _weights_in(folder: Path) -> dict[str, Tensor]:
    weights = {}
    for file in sorted(folder.glob("model*.safetensors")) or folder.glob("pytorch_model*.bin"):
        stored = (
            torch.load(file, "cpu", weights_only=True) if file.suffix == ".bin" else load_file(file)
        )
        for name, tensor in stored.items():
            for theirs, ours in _RENAMED.items():
                name = name.replace(theirs, ours)
            weights[name] = tensor.float()
    return weights


def _tokenizer_in(folder: Path) -> Tokenizer:
    """Older models have only a vocabulary, from which transformers builds the tokenizer."""
    if (file := folder / "tokenizer.json").is_file():
        tokenizer = Tokenizer.from_file(str(file))
    else:
        tokenizer = load_tokenizer(str(folder)).backend_tokenizer
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer
