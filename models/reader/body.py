"""The body part of `reader` models that whom 0.2 stored. Later ones use `attention.py`."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from models.core.logits import OTHER_COLUMNS, Logits, all_columns
from models.reader.body_cues import CUES, body_cues
from pipeline.inputs.example import Example
from pipeline.talk.transcripts.types import EVERYONE

# No term is larger, so the body cannot overturn an answer that the text makes 13 times as likely
# as any other: a name said outright outweighs it.
BOUND = 1.25
_HIDDEN_SIZE = 16
_BATCH_SIZE = 256


class Body(nn.Module):
    """A bounded term to add to the text's log-probabilities."""

    def __init__(self, *, gaze: bool = True, gesture: bool = True) -> None:
        super().__init__()
        self.gaze, self.gesture = gaze, gesture
        self.hidden = nn.Linear(len(CUES), _HIDDEN_SIZE)
        self.to_player = nn.Linear(_HIDDEN_SIZE, 1, bias=False)
        self.to_everyone = nn.Linear(2 * _HIDDEN_SIZE, 1)

    def forward(self, cues: Tensor, holds: Tensor) -> Tensor:
        """From (example, player, step, cue) and (example, player, step), to the logits' layout."""
        is_placed, count = holds.any(2), holds.any(2).sum(1, keepdim=True).clamp(min=1)
        by_step = nn.functional.gelu(self.hidden(cues)) * holds[..., None]
        # A speaker who is seen at few steps says little.
        by_player = by_step.mean(2)
        mean = by_player.sum(1) / count
        # Against the mean, so that a player who was never seen is neither helped nor harmed.
        differences = (by_player - mean[:, None]) * is_placed[..., None]
        spread = differences.abs().sum(1) / count
        everyone = self.to_everyone(torch.cat([mean, spread], 1))[:, 0] * is_placed.any(1)
        terms = all_columns(self.to_player(differences)[..., 0], {EVERYONE: everyone})
        return BOUND * torch.tanh(terms.nan_to_num(neginf=0) / BOUND)

    @torch.no_grad()
    def added_to(self, text_logits: Logits, examples: Sequence[Example]) -> Logits:
        """A row whose example has no poses, or is not about an addressee, stays exactly as it is.

        `text_logits` should be calibrated, since the bound is in their units.
        """
        logits, rows = text_logits.copy(), _rows_with_poses(examples)
        for first in range(0, len(rows), _BATCH_SIZE):
            batch = rows[first : first + _BATCH_SIZE]
            inputs = self.inputs([examples[row] for row in batch], logits.shape[1] - OTHER_COLUMNS)
            logits[batch] += self(*inputs).cpu().numpy()
        return logits

    def inputs(self, examples: Sequence[Example], slots: int) -> tuple[Tensor, Tensor]:
        """The arguments of `forward`, for examples whose windows have one length."""
        steps = max(each.window.state.shape[1] for each in examples if each.window)
        cues = np.zeros((len(examples), slots, steps, len(CUES)), np.float32)
        holds = np.zeros(cues.shape[:-1], bool)
        for row, each in enumerate(examples):
            if each.window is not None:
                players = slice(each.sample.players)
                cues[row, players], holds[row, players] = body_cues(
                    each.window, each.sample.speaker, gaze=self.gaze, gesture=self.gesture
                )
        device = self.hidden.weight.device
        return torch.as_tensor(cues, device=device), torch.as_tensor(holds, device=device)


def _rows_with_poses(examples: Sequence[Example]) -> list[int]:
    return [row for row, each in enumerate(examples) if each.window and each.sample.task == "sti"]
