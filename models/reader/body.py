"""The body's part of an addressee answer: a bounded term to add to the text's log-probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from models.core.logits import OTHER_COLUMNS, Logits, all_columns, labels_of
from models.reader.body_cues import CUES, body_cues
from pipeline.inputs.example import Example
from pipeline.talk.transcripts.types import EVERYONE

# No term is larger, so the body cannot overturn an answer that the text makes 13 times as likely
# as any other: a name said outright outweighs it.
BOUND = 1.25
_HIDDEN_SIZE = 16
_BATCH_SIZE = 256


@dataclass(frozen=True)
class BodyTraining:
    steps: int = 600  # batches
    learning_rate: float = 1e-2
    weight_penalty: float = 5e-4  # on the sum of squared weights, against the mean log loss
    misnamed_share: float = 0.1  # of windows, whose bodies are dealt out to the wrong players


class Body(nn.Module):
    """Until it is fitted, every term is zero."""

    def __init__(self, *, gaze: bool = True, gesture: bool = True) -> None:
        super().__init__()
        self.gaze, self.gesture = gaze, gesture
        self.hidden = nn.Linear(len(CUES), _HIDDEN_SIZE)
        self.to_player = nn.Linear(_HIDDEN_SIZE, 1, bias=False)
        self.to_everyone = nn.Linear(2 * _HIDDEN_SIZE, 1)
        for weights in (*self.to_player.parameters(), *self.to_everyone.parameters()):
            nn.init.zeros_(weights)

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


def fit_body(
    body: Body,
    examples: Sequence[Example],
    text_logits: Logits,
    seed: int = 0,
    settings: BodyTraining = BodyTraining(),
) -> int:
    """Fit `body` to what the fixed `text_logits` get wrong. Returns how many examples it could use.

    The logits should be as sure as they will be on new talk: a text model that has memorised these
    examples leaves the body nothing to learn. With no usable example, `body` stays as it is.
    """
    labels = labels_of(examples)
    rows = [row for row in _rows_with_poses(examples) if np.isfinite(text_logits[row, labels[row]])]
    if not rows:
        return 0
    rng = np.random.default_rng(seed)
    drawn = [
        misnamed(examples[row], rng) if rng.random() < settings.misnamed_share else examples[row]
        for row in rows
    ]
    cues, holds = body.inputs(drawn, text_logits.shape[1] - OTHER_COLUMNS)
    offsets = torch.as_tensor(text_logits[rows], dtype=torch.float32, device=cues.device)
    columns = torch.as_tensor(labels[rows] % text_logits.shape[1], device=cues.device)
    # How often these people talk to Everyone is no fact about bodies. This takes it up, and is
    # thrown away.
    everyone_bias = torch.zeros((), device=cues.device, requires_grad=True)
    optimiser = torch.optim.Adam([*body.parameters(), everyone_bias], settings.learning_rate)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, settings.steps)
    for _ in range(settings.steps):
        batch = torch.as_tensor(rng.integers(len(rows), size=_BATCH_SIZE))
        terms = body(cues[batch], holds[batch])
        logits = offsets[batch] + terms
        logits[:, EVERYONE] += everyone_bias
        penalty = sum(p.square().sum() for name, p in body.named_parameters() if "weight" in name)
        loss = nn.functional.cross_entropy(logits, columns[batch])
        loss += settings.weight_penalty * penalty + terms[:, EVERYONE].mean().square()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return len(rows)


def misnamed(example: Example, rng: np.random.Generator) -> Example:
    """With the bodies dealt out at random, as when the roster is not in the order of the seats."""
    if (window := example.window) is None:
        return example
    order = rng.permutation(len(window.state))
    dealt = replace(window, **{name: array[order] for name, array in vars(window).items()})
    return replace(example, window=dealt)


def _rows_with_poses(examples: Sequence[Example]) -> list[int]:
    return [row for row, each in enumerate(examples) if each.window and each.sample.task == "sti"]
