"""The pointer network. With no language model and no poses, it is the `turns` baseline."""

from typing import Any, Self

import torch
from torch import Tensor, nn

from models.core.additions import added_cues
from models.core.batching import Batch
from models.core.card import ModelCard
from models.core.logits import all_columns
from models.pointer.body import BODY_FEATURES
from models.pointer.turns import TURN_FEATURES
from pipeline.talk.transcripts.types import NOBODY

_DROPOUT = 0.2


def _two_layers(size: int, hidden: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(size, hidden),
        nn.GELU(),
        nn.Dropout(_DROPOUT),
        nn.Linear(hidden, hidden),
        nn.GELU(),
    )


def _zero_linear(size: int, outputs: int) -> nn.Linear:
    """A part that starts with no say, so that adding it undoes nothing that the rest has learnt."""
    layer = nn.Linear(size, outputs, bias=False)
    nn.init.zeros_(layer.weight)
    return layer


class LanguageScorer(nn.Module):
    """Two readings of the mask: the name that fills it, and the mentions that it resembles."""

    def __init__(self, size: int, hidden: int, head_is_trained: bool) -> None:
        super().__init__()
        self.name_weight = nn.Parameter(torch.tensor(0.25 if head_is_trained else 0.0))
        self.summary = nn.Sequential(nn.LayerNorm(size), nn.Dropout(_DROPOUT))
        self.query = _zero_linear(size, hidden)
        self.key = nn.Linear(size, hidden)

    def forward(self, language: Any, batch: Batch) -> tuple[Tensor, Tensor]:
        """Scores as (sample, player), and the state at the mask as (sample, feature)."""
        states, vocabulary_logits = _read(language, batch)
        rows = torch.arange(len(states), device=states.device)
        at_mask = self.summary(states[rows, batch["mask_index"]]) / states.shape[-1] ** 0.5
        players = torch.arange(batch["present"].shape[1], device=states.device)
        owned = (batch["owners"][:, None] == players[:, None]).to(states.dtype)
        mentions = self.key(self.summary(owned @ states / owned.sum(-1, keepdim=True).clamp(min=1)))
        resemblance = (mentions * self.query(at_mask)[:, None]).sum(-1)
        names = vocabulary_logits.gather(1, batch["names"]).float()
        # Centred on the likeliest name, so that Everyone competes with a steady level.
        names = names - names.masked_fill(~batch["present"], -torch.inf).logsumexp(1, keepdim=True)
        return self.name_weight * names + resemblance, at_mask


def _read(language: Any, batch: Batch) -> tuple[Tensor, Tensor]:
    """Every token's state, and the mask head's logits at the mask alone."""
    states = []

    def keep_only_mask(_module: nn.Module, _arguments: object, output: Any) -> None:
        states.append(output.last_hidden_state)
        rows = torch.arange(len(states[0]), device=states[0].device)
        output.last_hidden_state = states[0][rows, batch["mask_index"], None]

    with language.base_model.register_forward_hook(keep_only_mask):
        logits = language(batch["input_ids"], attention_mask=batch["attention_mask"]).logits
    return states[0], logits[:, 0]


class PointerNetwork(nn.Module):
    can_warm_up = True

    def __init__(self, card: ModelCard, language: Any, head_is_trained: bool) -> None:
        super().__init__()
        hidden = card.model.pointer.hidden_size
        self.language = language
        turn_features = TURN_FEATURES + len(added_cues(card.model, "word_cue"))
        body_features = BODY_FEATURES + len(added_cues(card.model, "pose_cue"))
        self.turn_encoder = _two_layers(turn_features, hidden)
        self.body_encoder = _two_layers(body_features, hidden) if card.uses_poses else None
        # The weights that turn each player's encoding into scores: for turns, for body (its mean
        # and its peak over the window), and for each answer that is no player (from all of those,
        # pooled over players, and a bias). Everyone or Absent has the first such set, always.
        self.other_answers = {label: int(label == NOBODY) for label in card.other_answers}
        self.widths = [hidden, 2 * hidden, *[6 * hidden + 1] * (1 + (NOBODY in self.other_answers))]
        self.weights = nn.Parameter(torch.randn(sum(self.widths)) * 0.02)
        self.from_images = None
        if card.feature_size:
            self.from_images = _zero_linear(card.feature_size, sum(self.widths))
        if language is not None:
            size = language.config.hidden_size
            self.language_scorer = LanguageScorer(size, hidden, head_is_trained)
            # The words shift those weights: a question points forwards, and an answer back.
            self.from_language = _zero_linear(size, sum(self.widths))
            # Names are redrawn so that they mean nothing; learning them would undo that.
            language.get_input_embeddings().requires_grad_(False)
            language.get_output_embeddings().requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        """The language model gets no dropout, which is slow: redrawn names are its noise."""
        super().train(mode)
        if self.language is not None:
            self.language.eval()
        return self

    @torch.no_grad()
    def scale_language(self, share: float) -> None:
        """Multiply all that the language model adds to the logits."""
        scorer = self.language_scorer
        for weight in (scorer.name_weight, scorer.query.weight, self.from_language.weight):
            weight *= share

    def forward(self, batch: Batch, warming_up: bool = False) -> Tensor:
        scores = self.scores(batch, warming_up)
        players = scores["language"] + scores["turns"] + scores["body"]
        players = players.float().masked_fill(~batch["present"], -torch.inf)
        others = {label: scores["others"][:, place] for label, place in self.other_answers.items()}
        return all_columns(players, others)

    def scores(self, batch: Batch, warming_up: bool = False) -> dict[str, Tensor]:
        turns = self.turn_encoder(batch["turns"])
        body = turns.new_zeros(*turns.shape[:2], self.widths[1])
        if self.body_encoder is not None:
            steps = self.body_encoder(batch["body"])
            body = torch.cat([steps.mean(2), steps.amax(2)], -1) * batch["has_poses"][:, None, None]

        weights = self.weights.expand(len(turns), -1)
        language = turns.new_zeros(turns.shape[:2])
        if self.language is not None and not warming_up:
            language, at_mask = self.language_scorer(self.language, batch)
            weights = weights + self.from_language(at_mask)
        if self.from_images is not None:
            weights = weights + self.from_images(nn.functional.normalize(batch["features"]))

        for_turns, for_body, *for_others = weights.split(self.widths, dim=1)
        group = _pooled(torch.cat([turns, body], dim=-1), batch["present"])
        others = torch.stack(for_others, dim=1)
        return {
            "language": language,
            "turns": (turns * for_turns[:, None]).sum(-1),
            "body": (body * for_body[:, None]).sum(-1),
            "others": (group[:, None] * others[..., :-1]).sum(-1) + others[..., -1],
        }


def _pooled(players: Tensor, present: Tensor) -> Tensor:
    present = present[..., None]
    mean = (players * present).sum(1) / present.sum(1)
    return torch.cat([mean, players.masked_fill(~present, -torch.inf).amax(1)], dim=-1)
