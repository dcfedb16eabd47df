import json
import zlib

import numpy as np
import pytest
import torch


@pytest.fixture(scope="session")
def authors_weights(data):
    """The tensors outside the language model from which the expected logits were computed."""
    shapes = json.loads((data / "mmsi-layout/expected/checkpoint_shapes.json").read_text())
    return {key: _tensor(key, shape) for key, shape in shapes.items()}


def _tensor(key, shape):
    if key.endswith("num_batches_tracked"):
        return torch.tensor(0)
    z = np.random.default_rng(zlib.crc32(key.encode())).standard_normal(shape)
    if key == "coordinate_fc.0.weight":
        values = 0.01 * z
    elif len(shape) >= 2:
        values = z / np.sqrt(shape[-1])
    elif key.endswith((".weight", "running_var")):
        values = 1 + 0.1 * np.abs(z)
    else:
        values = 0.02 * z
    return torch.tensor(values, dtype=torch.float32)
