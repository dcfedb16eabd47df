"""From predictions, through a person's corrections, to a better model."""

import csv
import re

import numpy as np
import pympi
import pytest
import torch

from models.core.saving import save_model
from models.training.fit import fit
from pipeline.base.machine import Machine
from pipeline.corpus.read import read_corpus
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording_corpus import game_recordings
from tests.models.tiny import make_card
from tests.models.use.recordings import PLAYERS, meeting, replies
from whom import InputError, predict

QUESTIONS = 30


def examples_of(root):
    corpus = read_corpus(root)
    return prepare_examples(
        game_recordings(corpus, corpus.games), "sti", make_card().data, "none", Machine()
    )


def correct_csv(path, truth):
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    for row, name in zip(rows[::2], truth, strict=True):
        row["label"] = "ok" if row["predicted"] == name else name
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def correct_elan(path, truth):
    """Through another program's reader and writer."""
    document = pympi.Eaf(str(path))
    for speaker in PLAYERS:
        labels = document.tiers[f"{speaker} addressee"][1]
        for key, (parent, _, *rest) in labels.items():
            line = int(re.sub(r"\D", "", parent)) - 1
            labels[key] = (parent, truth[line // 2], *rest)
    path.unlink()
    document.to_file(str(path))


def test_corrected_files_fine_tune_and_unchecked_ones_give_nothing(model, tmp_path):
    rng = np.random.default_rng(0)
    talks = [replies(QUESTIONS, rng, labelled=False) for _ in range(3)]
    truths = [[speaker for speaker, _ in talk[1::2]] for talk in talks]
    sources = [meeting(tmp_path / f"{row}.vtt", talk) for row, talk in enumerate(talks)]
    corpus = tmp_path / "corpus"
    outputs = [corpus / "transcripts" / name for name in ("a.csv", "b.eaf")]
    for source, output in zip(sources, outputs, strict=False):
        predict(source, model=model, output=output)
    (corpus / "games.csv").write_text("game,players\na,{0}\nb,{0}\n".format("|".join(PLAYERS)))
    assert examples_of(corpus) == []

    correct_csv(outputs[0], truths[0])
    correct_elan(outputs[1], truths[1])
    examples = examples_of(corpus)
    assert [PLAYERS[each.sample.label] for each in examples] == truths[0] + truths[1]
    for source, output in zip(sources, outputs, strict=False):
        with pytest.raises(InputError, match="has been changed since"):
            predict(source, model=model, output=output)

    def tuned(name, **train):
        card = make_card(kind="turns", visual="none", train={"init": str(model)} | train)
        save_model(fit(card, examples, [], torch.device("cpu")), tmp_path / name / "sti")
        return predict(sources[2], model=tmp_path / name)

    before = predict(sources[2], model=model)
    barely = tuned("barely", learning_rate=1e-9)
    np.testing.assert_allclose(barely.confidence, before.confidence, atol=1e-4)
    assert (before.predicted == truths[2]).mean() < 0.7
    assert (tuned("fully", epochs=15).predicted == truths[2]).mean() > 0.9
