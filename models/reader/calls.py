"""Whether a name calls someone, as in "What do you think Bob?", or is said of them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.reader.cues import MENTION_CUES, are_set_off, mention_cues
from models.reader.library import HeardTalk
from models.reader.script import as_recognised, script_of
from pipeline.inputs.example import Example
from pipeline.talk.samples.types import Conversation
from pipeline.talk.transcripts.types import PLAYER_TAG

Read = Callable[[Sequence[Conversation]], Sequence[HeardTalk]]

_CUE_SCALE = 4.0  # so that the penalty spares the few cues, beside the many states
_PENALTY = 0.02
_STEPS = 100


class Calls(nn.Module):
    """Commas tell where a transcript has them. It learns to tell without them, by hiding them."""

    weight: Tensor
    bias: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.zeros(width + len(MENTION_CUES)))
        self.register_buffer("bias", torch.tensor(-torch.inf))

    def forward(self, talk: HeardTalk) -> Tensor:
        """The probability for each mention."""
        is_set_off = torch.as_tensor(are_set_off(talk.script))
        return (_features(talk) @ self.weight + self.bias).sigmoid().maximum(is_set_off)

    def fit_once(self, examples: Sequence[Example], read: Read) -> None:
        """Kept through fine-tuning, as a few talks have too few names."""
        if self.weight.any():
            return
        lessons = _lessons(examples)
        is_call = torch.tensor([each for _, calls in lessons for each in calls]).float()
        if len(is_call.unique()) < 2:
            return
        features = torch.cat([*map(_features, read([talk for talk, _ in lessons]))])
        mean, spread = features.mean(0), features.std(0).clamp(min=1e-3)
        spread[-len(MENTION_CUES) :] = 1 / _CUE_SCALE
        weight, bias = _logistic_regression((features - mean) / spread, is_call)
        self.weight.copy_(weight / spread)
        self.bias.copy_(bias - mean @ self.weight)


def _features(talk: HeardTalk) -> Tensor:
    return torch.cat([talk.name_states, torch.as_tensor(mention_cues(talk.script))], 1)


def _lessons(examples: Sequence[Example]) -> list[tuple[Conversation, list[bool]]]:
    """Each talk's lines with names, without their commas, and which of the names are calls."""
    addressees = {(each.conversation, each.sample.line): each.sample.label for each in examples}
    lessons = []
    for talk in dict.fromkeys(each.conversation for each in examples if each.conversation):
        kept = [index for index, line in enumerate(talk.lines) if PLAYER_TAG.search(line.text)]
        lines = tuple(replace(talk.lines[index], pronouns=()) for index in kept)
        if not any("," in line.text for line in lines):
            continue
        excerpt = replace(talk, lines=lines)
        script = script_of(excerpt, [0.0] * len(talk.game.players))
        is_addressee = [
            addressees.get((talk, kept[sentence.line])) == script.numbers.index(player)
            for sentence in script.sentences
            for *_, player in sentence.mentions
        ]
        calls = (are_set_off(script).astype(bool) | is_addressee).tolist()
        lessons += [(plain(excerpt), calls) for plain in (_without_commas, as_recognised)]
    return lessons


def _without_commas(talk: Conversation) -> Conversation:
    lines = (replace(line, text=re.sub(r",\s*", " ", line.text)) for line in talk.lines)
    return replace(talk, lines=tuple(lines))


def _logistic_regression(features: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    weight, bias = (torch.zeros(size, requires_grad=True) for size in (features.shape[1], ()))
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=_STEPS, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        # Calls are the fewer, and many of them go unmarked, so both kinds are given equal weight.
        value = functional.binary_cross_entropy_with_logits(
            features @ weight + bias, labels, pos_weight=(1 - labels).sum() / labels.sum()
        )
        (value := value + _PENALTY * weight.square().sum()).backward()
        return value

    optimiser.step(loss)
    return weight.detach(), bias.detach()
