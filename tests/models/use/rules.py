"""A kind of model that follows a rule, brings its own loop, and answers per sentence."""

import numpy as np
import torch

from models.core.epochs import Epochs, validation_figures
from models.core.kinds import Kind
from models.core.logits import OTHER_COLUMNS, among_present
from models.core.model import Model
from pipeline.talk.transcripts.types import NOBODY, PLAYER_TAG


class FirstNamed(Model):
    """The addressee is the first player that the words name, or else Nobody."""

    @classmethod
    def build(cls, card):
        return cls(card, torch.nn.ParameterList([torch.ones(())]))

    def logits(self, examples, on_progress=None):
        logits = np.zeros((len(examples), max(e.sample.players for e in examples) + OTHER_COLUMNS))
        logits[:, -OTHER_COLUMNS:], logits[:, NOBODY] = -np.inf, 0
        for row, example in zip(logits, examples, strict=True):
            text = example.conversation.lines[example.sample.line].text
            named = PLAYER_TAG.findall(text[slice(*example.sample.sentence or (None,))])
            row[int(named[0]) if named else NOBODY] = self.network[0].item()
        return among_present(logits, examples)

    def learn(self, train, val, on_epoch):
        epochs = Epochs()
        self.network[0].data += 2
        epochs.add({"train_loss": 0} | validation_figures(self.logits(val), val), self.card.train)
        on_epoch(epochs.history[-1])
        return epochs


FIRST_NAMED = Kind(
    f"{__name__}:FirstNamed", tasks=("sti",), visuals=("none",), answers_sentences=True
)
