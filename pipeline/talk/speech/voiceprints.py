"""A vector for a voice, from Resemblyzer's encoder (GE2E; Wan et al., 2018).

Only its weights are used: the package no longer imports, as it needs pkg_resources.
"""

import math
from pathlib import Path

import numpy as np
import torch
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.typing import NDArray
from torch import nn

from pipeline.talk.speech.sound import RATE, Samples

SIZE = 256
# As the encoder was trained: mel power, not its logarithm, of sound at -30 dBFS, 1.6 s at a time.
_FFT, _HOP, _MELS, _PIECE_FRAMES = 400, 160, 40, 160
_LEVEL = 10 ** (-30 / 20)


class VoiceEncoder(nn.Module):
    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_MELS, SIZE, num_layers=3, batch_first=True)
        self.linear = nn.Linear(SIZE, SIZE)
        state = torch.load(weights, map_location="cpu", weights_only=True)["model_state"]
        self.load_state_dict({key: state[key] for key in self.state_dict()})
        self._filters = torch.tensor(FeatureExtractor.get_mel_filters(RATE, _FFT, _MELS)).float()

    @torch.inference_mode()
    def forward(self, samples: Samples) -> NDArray[np.float32]:
        """Of unit length."""
        levelled = torch.from_numpy(samples * (_LEVEL / max(float(samples.std()), 1e-6)))
        window = torch.hann_window(_FFT)
        spectrum = torch.stft(
            levelled, _FFT, _HOP, window=window, pad_mode="constant", return_complex=True
        )
        mels = (self._filters @ spectrum.abs() ** 2).T
        pieces = math.ceil(len(mels) / _PIECE_FRAMES)
        starts = np.linspace(0, max(0, len(mels) - _PIECE_FRAMES), pieces).astype(int)
        _, (hidden, _) = self.lstm(torch.stack([mels[at : at + _PIECE_FRAMES] for at in starts]))
        each = nn.functional.normalize(self.linear(hidden[-1]).relu())
        return nn.functional.normalize(each.mean(0), dim=0).numpy()
