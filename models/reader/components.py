"""PCA shrinks the encoder's states to limit overfitting."""

import torch
from torch import Tensor, nn

_LOWEST_ATTENTION = 1e-3


class Components(nn.Module):
    """Principal components, found once in the training talk and kept through fine-tuning."""

    mean: Tensor
    axes: Tensor

    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        self.count = min(count, width)
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("axes", torch.zeros(width, self.count))

    def fit_once(self, states: Tensor) -> None:
        if self.axes.any() or len(states) < 2:
            return
        states = states.float()
        variances, axes = torch.linalg.eigh(states.T.cov().double())
        variances, axes = variances[-self.count :].clamp(min=1e-6), axes[:, -self.count :]
        # Half whitened: the leading components still count for more, but drown no others.
        self.axes.copy_(axes / variances**0.25 / variances.sqrt().mean().sqrt())
        self.mean.copy_(states.mean(0))

    def forward(self, states: Tensor) -> Tensor:
        return (states.float() - self.mean) @ self.axes


def log_attention(shares: Tensor) -> Tensor:
    """From 0, for next to none, to about 2."""
    return torch.log1p(shares.float() / _LOWEST_ATTENTION) / 3
