"""The paper's network, and its variants with other visual input or none."""

from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.core.batching import Batch
from models.core.card import ModelCard
from models.core.kinds import PaperSettings
from models.core.language_layers import state_at_mask
from models.core.logits import all_columns
from pipeline.base.skeleton import GAZE, GESTURE, indices


def _transformer(sizes: PaperSettings, layers: int) -> nn.TransformerEncoder:
    layer = nn.TransformerEncoderLayer(
        sizes.hidden_size, sizes.heads, sizes.feedforward_size, batch_first=True
    )
    return nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)


def _four_layers(size: int, hidden: int) -> nn.Sequential:
    layers: list[nn.Module] = [nn.Linear(size, hidden)]
    for _ in range(3):
        layers += [nn.BatchNorm1d(hidden), nn.ReLU(), nn.Linear(hidden, hidden)]
    return nn.Sequential(*layers)


def _with_sinusoids(tokens: Tensor) -> Tensor:
    _, length, size = tokens.shape
    rates = 10000.0 ** (-torch.arange(0, size, 2, device=tokens.device) / size)
    angles = torch.arange(length, device=tokens.device)[:, None] * rates
    return tokens + torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


class VisualInteraction(nn.Module):
    """A token for where everyone is, then one per step for what the speaker does."""

    def __init__(self, card: ModelCard) -> None:
        super().__init__()
        settings, sizes = card.model, card.model.paper
        point, hidden = sizes.point_size, sizes.hidden_size
        self.joints = indices(
            *(GAZE if settings.gaze else ()), *(GESTURE if settings.gesture else ())
        )
        self.takes_crops = settings.visual == "crops"
        self.point_encoder = nn.Sequential(
            nn.Linear(2, point),
            nn.ReLU(),
            nn.Linear(point, point),
            nn.ReLU(),
            nn.Dropout(0.1),
            nn.Linear(point, point),
        )
        kinesics_size = card.feature_size if self.takes_crops else len(self.joints) * point
        self.kinesics_encoder = _four_layers(kinesics_size, hidden)
        self.position_encoder = _four_layers(sizes.max_players * point, hidden)
        self.speaker_encoder = nn.Linear(sizes.max_players, hidden)
        self.position_output = nn.Linear(hidden, hidden)
        self.transformer = _transformer(sizes, sizes.visual_layers)

    def forward(self, batch: Batch) -> Tensor:
        if self.takes_crops:
            motion = batch["features"]
        else:
            motion = self._points(batch["keypoints"][:, :, self.joints]).flatten(2)
        kinesics = self.kinesics_encoder(motion.flatten(0, 1)).unflatten(0, motion.shape[:2])
        speaker = functional.one_hot(batch["speaker"], self.speaker_encoder.in_features).float()
        layout = self.position_encoder(self._points(batch["positions"]).flatten(1))
        position = self.position_output(layout + self.speaker_encoder(speaker))
        tokens = torch.cat([position[:, None], _with_sinusoids(kinesics)], dim=1)
        return _with_sinusoids(self.transformer(tokens))

    def _points(self, pixels: Tensor) -> Tensor:
        """Always in fp32: bf16 would round an offset of 600 pixels to the nearest 4."""
        with torch.autocast(pixels.device.type, enabled=False):
            return self.point_encoder(pixels)


class PaperNetwork(nn.Module):
    def __init__(self, card: ModelCard, language: nn.Module, language_size: int) -> None:
        super().__init__()
        sizes = card.model.paper
        self.language = language
        self.language_output = nn.Linear(language_size, sizes.hidden_size)
        self.fuses = self.can_warm_up = card.uses_poses
        if self.fuses:
            self.visual = VisualInteraction(card)
            self.aggregate_token = nn.Parameter(torch.randn(1, 1, sizes.hidden_size))
            self.fusion = _transformer(sizes, sizes.fusion_layers)
            # What the warm-up teaches the other parts suits only a transformer like this one.
            self.warmup_fusion = deepcopy(self.fusion)
        self.slots, self.other_answers = sizes.max_players, card.other_answers
        self.classifier = nn.Linear(
            sizes.hidden_size + (0 if self.fuses else card.feature_size),
            self.slots + len(self.other_answers),
        )

    def forward(self, batch: Batch, warming_up: bool = False) -> Tensor:
        if self.fuses:
            visual = self.visual(batch)
            aggregate = self.aggregate_token.expand(len(visual), -1, -1)
            if warming_up:
                summary = self.warmup_fusion(torch.cat([aggregate, visual], dim=1))[:, 0]
            else:
                tokens = torch.cat([aggregate, self._at_mask(batch)[:, None], visual], dim=1)
                summary = self.fusion(tokens)[:, 0]
        else:
            summary = torch.cat([self._at_mask(batch), batch["features"].flatten(1)], dim=1)
        logits = self.classifier(summary)
        others = zip(self.other_answers, logits[:, self.slots :].unbind(1), strict=True)
        return all_columns(logits[:, : self.slots], dict(others))

    def _at_mask(self, batch: Batch) -> Tensor:
        text = batch["input_ids"], batch["attention_mask"], batch["mask_index"]
        return self.language_output(state_at_mask(self.language, *text))
