"""Shorthand for asking an untrained model what it makes of an example."""

from dataclasses import replace

import numpy as np
import torch

from models.core.batched_model import logits_of
from models.core.model import build_model
from pipeline.base.skeleton import indices


def random_model(card):
    """Parts that start at zero are given a say, or no test could see through them."""
    torch.manual_seed(0)
    model = build_model(card)
    with torch.no_grad():
        for name, weight in model.network.named_parameters():
            if not name.startswith("language."):
                weight += 0.1 * torch.randn_like(weight)
    return model


def logits(model, *examples):
    return logits_of(model, model.inputs(examples))


def same(first, second):
    return np.allclose(first, second, atol=1e-4)


def with_joints_moved(example, *joints):
    keypoints = example.window.keypoints.copy()
    keypoints[example.sample.speaker][:, indices(*joints), :2] += 55
    return replace(example, window=replace(example.window, keypoints=keypoints))
